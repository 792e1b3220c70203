"""The search for nearest neighbours, compiled by numba.

Rows are sorted along their widest feature, and only a window of them around the query is looked
at. Rough distances in float32, which the processor finds many at a time, rule out nearly all of
those. The few that are left are measured exactly.
"""

from contextlib import suppress
from typing import Any

import numba
import numpy as np
from numpy import uint64

ROUNDING = 1e-13  # of a squared distance, relative to the squared lengths of the rows
ROUGHNESS = 4e-7  # the same in float32, for each feature
MOST = np.int32(2**31 - 1)

# Nothing in these allocates, and counting references to arrays would cost more than they do.
BARE: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "fastmath": {"contract"}}
IN_ANY_ORDER: dict[str, Any] = BARE | {"fastmath": {"contract", "reassoc"}}
step: Any = numba.njit(**BARE, forceinline=True)


@numba.njit(nogil=True, error_model="numpy")
def search(X: Any, Y: Any, at: Any, ks: Any, scores_training: bool) -> Any:
    """For each k and set: the predictions, the sum of squared residuals, and whether a tie counts.

    ``X`` is (n_sets, n, d), ``at`` is (1 or n_sets, m, d). Each row of ``ks`` has a k, in rising
    order, and whether its neighbours count by 1 / distance.
    """
    n_sets, n, d = X.shape
    m, kept = at.shape[1], ks[-1, 0] + 1
    n_groups = 32 * (1 + kept // 24)
    predictions = np.empty((len(ks), n_sets, m))
    squares, tied = np.zeros((len(ks), n_sets)), np.zeros((len(ks), n_sets), np.bool_)
    # A row of squared lengths, then the features, padded to a multiple of four.
    table = np.zeros((1 + (d + 3) // 4 * 4, n), np.float32)
    rough, factors = np.empty(n + 4 * n_groups, np.float32), np.zeros(len(table), np.float32)
    least, counts = np.empty(n_groups, np.int32), np.empty(n_groups, np.int32)
    # Positive floats are in the order of their bits as integers, which are quicker to compare.
    sieve = rough.view(np.int32), least, counts, np.empty(n + 1, np.uint32)
    room = rough, factors, sieve, np.empty(kept), np.zeros(kept)
    rows, y, along, centre = np.empty((n, d)), np.empty(n), np.empty(n), np.empty(d)
    for s in range(n_sets):
        axis, scale, reach = _survey(X[s], centre)
        for i, row in enumerate(np.argsort(X[s, :, axis].copy())):
            y[i], along[i], table[0, i] = Y[s, row], X[s, row, axis], 0
            for j in range(d):
                rows[i, j], table[1 + j, i] = X[s, row, j], (X[s, row, j] - centre[j]) / scale
                table[0, i] += table[1 + j, i] ** 2
        sorted_set = rows, y, along, table, centre, axis, scale, reach
        _predict(at[s % len(at)], sorted_set, ks, room, predictions[:, s], tied[:, s])
        if scores_training:
            fitted = np.empty((len(ks), 1, n))[:, 0]
            _predict(rows, sorted_set, ks, room, fitted, tied[:, s])
            for which in range(len(ks)):
                for i in range(n):
                    squares[which, s] += (y[i] - fitted[which, i]) ** 2
    return predictions, squares, tied


@step
def _survey(x: Any, centre: Any) -> tuple[int, float, float]:
    """The widest feature, and bounds on a row's length from the centre and its squared length."""
    axis, widest, radius, reach = 0, -1.0, 0.0, 0.0
    for j in range(x.shape[1]):
        total, spread, furthest = 0.0, 0.0, 0.0
        for i in range(len(x)):
            total += x[i, j]
        centre[j] = total / len(x)
        for i in range(len(x)):
            spread += abs(x[i, j] - centre[j])
            furthest = max(furthest, abs(x[i, j] - centre[j]))
        if spread > widest:
            axis, widest = j, spread
        radius, reach = radius + furthest**2, reach + (abs(centre[j]) + furthest) ** 2
    return axis, np.sqrt(radius) or 1.0, reach


@numba.njit(**BARE)
def _predict(points: Any, sorted_set: Any, ks: Any, room: Any, out: Any, tied: Any) -> None:
    rows, y, along, table, centre, axis, scale, reach = sorted_set
    rough, factors, sieve, best, best_y = room
    n, d = rows.shape
    typical = np.inf  # the distance to the last neighbour, over the last few queries
    for query in range(len(points)):
        point, length, own_length = points[query], reach, 0.0
        for j in range(d):
            factors[1 + j] = -2 * (point[j] - centre[j]) / scale
            length, own_length = length + point[j] ** 2, own_length + factors[1 + j] ** 2
        slack = ROUGHNESS * (d + 4) * (2 + own_length)
        factors[0] = own_length / 4 + slack

        radius = 1.3 * typical if n > 300 else np.inf
        while True:
            start, end = _place(along, point[axis] - radius), _place(along, point[axis] + radius)
            _measure_roughly(table, factors, start, end, rough, 4 * len(sieve[1]))
            for i in range(len(best)):
                best[i] = np.inf
            for i in range(_sift(rough, end - start, len(best), slack, sieve)):
                row = uint64(start + sieve[3][i])
                _keep(rows[row], y[row], point, best, best_y)
            found = np.sqrt(best[-1])
            if found < radius or end - start == n:
                break
            radius = found * 1.001 if found > radius else np.inf
        typical = found if typical == np.inf else 0.8 * typical + 0.2 * found

        total, counted = 0.0, 0
        for which in range(len(ks)):
            for i in range(counted, ks[which, 0]):
                total += best_y[i]
            counted = ks[which, 0]
            tied[which] |= not best[counted] - best[counted - 1] > ROUNDING * length
            out[which, query] = total / counted
            if ks[which, 1]:
                out[which, query] = _by_distance(best, best_y, counted)
                tied[which] |= not best[int(best[0] == 0)] > ROUNDING * length


@step
def _by_distance(best: Any, best_y: Any, k: int) -> float:
    if best[0] == 0:  # the query is a training point, which takes all the weight
        return best_y[0]
    total = weight = 0.0
    for i in range(k):
        own = 1 / np.sqrt(best[i])
        total, weight = total + own * best_y[i], weight + own
    return total / weight


@step
def _place(along: Any, value: float) -> int:
    """How many of the sorted values are below this one."""
    if not along[0] < value <= along[-1]:
        return 0 if value <= along[0] else len(along)
    low, size = 0, len(along)
    while size > 1:
        low += (size >> 1) * (along[low + (size >> 1)] < value)
        size -= size >> 1
    return low + 1


@step
def _measure_roughly(table: Any, factors: Any, start: int, end: int, rough: Any, pad: int) -> None:
    """Squared distances, a little enlarged so that none is negative, then ``pad`` infinities."""
    lengths, padding, offset = table[0, start:end], rough[end - start :], factors[0]
    for i in range(len(lengths)):
        rough[i] = lengths[i] + offset
    for i in range(pad):
        padding[i] = np.inf
    for j in range(1, len(table), 4):
        a, b, c, e = factors[j], factors[j + 1], factors[j + 2], factors[j + 3]
        A, B = table[j, start:end], table[j + 1, start:end]
        C, E = table[j + 2, start:end], table[j + 3, start:end]
        for i in range(len(A)):
            rough[i] = rough[i] + a * A[i] + b * B[i] + c * C[i] + e * E[i]


@step
def _sift(rough: Any, size: int, kept: int, slack: float, sieve: Any) -> int:
    """List the rows that may be among the nearest ``kept``, and return how many they are.

    The rows fall in groups. At least ``kept`` are as near as the best of the ``kept``th group.
    """
    bits, least, counts, chosen = sieve
    n_groups = len(least)
    for group in range(n_groups):
        least[group], counts[group] = MOST, 0
    for first in range(0, size, 4 * n_groups):
        for group in range(n_groups):
            i, gap = uint64(first + group), uint64(n_groups)
            own = min(
                min(bits[i], bits[i + gap]), min(bits[i + gap + gap], bits[i + gap * uint64(3)])
            )
            least[group] = min(least[group], own)
    for other in range(0, n_groups, 4):
        a, b, c, e = least[other], least[other + 1], least[other + 2], least[other + 3]
        for group in range(n_groups):
            own = least[group]
            counts[group] += (a <= own) + (b <= own) + (c <= own) + (e <= own)
    bound = MOST
    for group in range(n_groups):
        bound = min(bound, least[group] if counts[group] >= kept else MOST)
    bits[size] = bound  # past the rows, as a way to add to it as a float
    rough[size] += 2 * slack
    bound = bits[size] if bound < MOST else MOST

    # Neither of these two branches, since the processor could not guess which way.
    n_open = n_chosen = 0
    for group in range(n_groups):
        counts[uint64(n_open)] = group
        n_open += least[group] <= bound
    for which in range(n_open):
        for row in range(counts[which], size, n_groups):
            chosen[uint64(n_chosen)] = row
            n_chosen += bits[uint64(row)] <= bound
    return n_chosen


@numba.njit(**IN_ANY_ORDER, forceinline=True)
def _keep(row: Any, target: float, point: Any, best: Any, best_y: Any) -> None:
    """Insert this row if it is nearer than the last of ``best``, which stays in rising order."""
    distance, place = 0.0, len(best) - 1
    for j in range(len(row)):
        distance += (row[j] - point[j]) ** 2
    if distance < best[place]:
        while place > 0 and best[place - 1] > distance:
            best[place], best_y[place] = best[place - 1], best_y[place - 1]
            place -= 1
        best[place], best_y[place] = distance, target


with suppress(RuntimeError):  # no folder can be written to, so each process compiles for itself
    search.enable_caching()
