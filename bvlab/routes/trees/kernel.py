"""The tree builder, compiled by numba. It makes the choices that scikit-learn's makes.

A node is a stretch ``start:end`` of a list of the tree's rows. There is such a list for each
feature, in that feature's order, and a split keeps the order, so nothing is sorted twice. When a
split tries only a few of many features, it is cheaper to keep one list and sort it on demand.

All compiled code is in this file, because numba's cache notices changes to no other.
"""

from contextlib import suppress
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.cpython.unsafe import numbers
from numpy import uint64

from bvlab.routes.trees.recipe import Recipe

SAME_X = np.float32(1e-7)  # scikit-learn never splits between values this close
PURE = np.finfo(float).eps  # nor a node whose variance is this small
NEARLY = 1 - 1e-9  # a split this close to the best may be a tie
SORTING_COST = 3  # of sorting a list on demand, relative to keeping one in order

NODE = np.dtype(
    [(name, np.uint32) for name in ("start", "cut", "end", "depth", "feature", "left")]
    + [(name, np.float64) for name in ("threshold", "value", "gain")]
)

# Nothing here allocates, and counting references to arrays would cost more than small nodes do.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
INNER: dict[str, Any] = {"no_cpython_wrapper": True, "forceinline": True}
step: Any = numba.njit(**OPTIONS, **INNER)
trailing_zeros: Any = numbers.trailing_zeros


class Room(NamedTuple):
    """One thread's working arrays. Indices are unsigned, which spares a test for negative ones."""

    chance: Any  # the random generator's state
    weight: Any  # how often each row was drawn
    target: Any  # what the tree is to fit
    weighted: Any  # their product
    features: Any  # shuffled; the tree uses the first few
    lists: Any  # (2, d, n + 1): a split reads one layer and writes the other
    goes_left: Any
    rank: Any  # (d, n): each row's place in each feature's order; 0 for all that tie for first
    bits: Any  # (2, n / 64): a bit per place, and a bit per word of those
    nodes: Any
    frontier: Any  # nodes whose split is chosen but not yet made
    leaf_end: Any  # on one feature, by where a leaf starts
    leaf_value: Any
    walkers: Any  # the nodes that a handful of points have reached

    @classmethod
    def of(cls, n: int, d: int) -> "Room":
        def indices(*shape: int) -> Any:
            return np.zeros(shape, np.uint32)

        return cls(
            chance=np.zeros(1, uint64),
            weight=np.zeros(n),
            target=np.zeros(n),
            weighted=np.zeros(n),
            features=indices(d),
            lists=indices(2, d, n + 1),
            goes_left=np.zeros(n, np.uint8),
            rank=indices(d, n),
            bits=np.zeros((2, n // 64 + 1), uint64),
            nodes=np.zeros(2 * n, NODE),
            frontier=indices(n),
            leaf_end=indices(n),
            leaf_value=np.zeros(n),
            walkers=indices(16),
        )


@step
def _mix(z: Any) -> Any:
    """The output function of Steele, Lea and Flood's SplitMix64."""
    z = (z ^ (z >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> uint64(27))) * uint64(0x94D049BB133111EB)
    return z ^ (z >> uint64(31))


@step
def _below(chance: Any, limit: Any) -> Any:
    """A random whole number from 0 to ``limit`` - 1."""
    chance[0] += uint64(0x9E3779B97F4A7C15)
    return np.uint32((_mix(chance[0]) >> uint64(32)) * uint64(limit) >> uint64(32))


@step
def _draw_feature(features: Any, chance: Any, drawn: int, among: int) -> Any:
    """The next step of a shuffle of ``features[:among]``."""
    other = uint64(drawn + _below(chance, among - drawn))
    features[drawn], features[other] = features[other], features[drawn]
    return features[drawn]


@step
def _draw_rows(recipe: Recipe, weight: Any, chance: Any) -> None:
    n, wanted = len(weight), recipe.rows_per_tree
    for row in range(n):
        weight[row] = not recipe.with_replacement
    if recipe.with_replacement:
        for _ in range(wanted):
            weight[_below(chance, n)] += 1
    elif wanted < n:
        for row in range(n):
            taken = _below(chance, n - row) < wanted
            weight[row] = taken
            wanted -= taken


@step
def _varies(lower: Any, upper: Any) -> Any:
    return upper > lower + SAME_X


@step
def _sort(rows: Any, rank: Any, order: Any, bits: Any, out: Any) -> None:
    """Sort rows in linear time: set a bit at each one's place, then read the bits off."""
    one, six, low = uint64(1), uint64(6), uint64(63)
    done = uint64(0)
    for i in range(len(rows)):
        place = uint64(rank[rows[i]])
        if place:
            bits[0, place >> six] |= one << (place & low)
            bits[1, place >> six >> six] |= one << (place >> six & low)
        else:
            out[done] = rows[i]
            done += one
    for group in range(len(rank) // 4096 + 1):
        words, bits[1, group] = bits[1, group], 0
        while words:
            at = uint64(group) << six | trailing_zeros(words)
            words &= words - one
            word, bits[0, at] = bits[0, at], 0
            while word:
                out[done] = order[at << six | trailing_zeros(word)]
                word &= word - one
                done += one


@step
def _examine(
    node: Any, recipe: Recipe, x: Any, order: Any, home: Any, kept: bool, room: Room
) -> bool:
    """Give a node its value and choose its split. Returns whether it has one.

    The list of the feature ``home`` is always up to date; the others are if ``kept``.
    """
    start, end, layer = node.start, node.end, (node.depth & 1) * (len(x) > 1)
    rows = room.lists[layer, home, start:end]
    size, weight, weighted = len(rows), room.weight, room.weighted
    total_weight = total = squares = 0.0
    for i in range(size):
        total_weight += weight[rows[i]]
        total += weighted[rows[i]]
        squares += weighted[rows[i]] * room.target[rows[i]]
    node.value = room.leaf_value[start] = total / total_weight
    room.leaf_end[start] = end
    if size < recipe.min_split or node.depth >= recipe.max_depth:
        return False
    if squares / total_weight - node.value * node.value <= PURE:
        return False

    # A split lowers the squared error by top / bottom / total_weight, which can be held against a
    # bar without dividing. The few that clear it get scikit-learn's score, to settle ties its way.
    bar, best, ways = -1.0, -1.0, 0
    for drawn in range(recipe.features_per_tree):
        # Constant features count as tried, but one must vary. Two rows part in only two ways.
        if (ways and drawn >= recipe.features_per_split) or (size == 2 and ways == 0b11):
            break
        feature = _draw_feature(room.features, room.chance, drawn, recipe.features_per_tree)
        values, ordered = x[feature], room.lists[layer, feature, start:end]
        if feature != home and size == 2:
            swap = values[rows[0]] > values[rows[1]]
            ordered[0], ordered[1] = rows[uint64(swap)], rows[uint64(not swap)]
        elif feature != home and not kept:
            _sort(rows, room.rank[feature], order[feature], room.bits, ordered)
        if not _varies(values[ordered[0]], values[ordered[size - 1]]):
            continue
        ways |= 1 << (ordered[0] == rows[0])
        first, left_weight, left = 0, 0.0, 0.0
        if values[ordered[size // 2]] == values[ordered[0]]:  # as in a one-hot column: skip the run
            first, left_weight, left = size, total_weight, total
            while first == size or values[ordered[first]] != values[ordered[0]]:
                first -= 1
                left_weight -= weight[ordered[first]]
                left -= weighted[ordered[first]]
        for i in range(first, size - recipe.min_leaf):
            row = ordered[uint64(i)]
            left_weight += weight[row]
            left += weighted[row]
            gap = left * total_weight - total * left_weight
            top, bottom = gap * gap, left_weight * (total_weight - left_weight)
            if (
                top > bar * bottom
                and i + 1 >= recipe.min_leaf
                and _varies(values[row], values[ordered[uint64(i + 1)]])
            ):
                right = total - left
                score = left * left / left_weight + right * right / (total_weight - left_weight)
                if score > best:
                    bar, best = NEARLY * top / bottom, score
                    node.feature, node.cut = feature, start + i + 1
    node.gain = bar / total_weight
    return best >= 0


@step
def _divide(node: Any, recipe: Recipe, x: Any, home: Any, kept: bool, room: Room) -> None:
    """Write a node's lists to the other layer, with the rows of its left child first."""
    start, cut, end = node.start, node.cut, node.end
    old, new = room.lists[node.depth & 1], room.lists[~node.depth & 1]
    for i in range(start, end):
        room.goes_left[old[node.feature, i]] = i < cut
    larger = max(cut - start, end - cut)
    every = kept and node.depth + 1 < recipe.max_depth and larger >= max(recipe.min_split, 3)
    for j in range(recipe.features_per_tree if every else 1):
        feature = room.features[j] if every else home
        lowest, highest = old[feature, start], old[feature, end - 1]
        if feature != home and not _varies(x[feature, lowest], x[feature, highest]):
            # Only the ends of a constant feature's list are ever read.
            new[feature, start] = new[feature, cut - 1] = lowest
            new[feature, cut] = new[feature, end - 1] = lowest
            continue
        left, right = uint64(start), uint64(cut)
        for i in range(start, end):
            row = old[feature, i]
            goes_left = uint64(room.goes_left[row])
            new[feature, right + (left - right) * goes_left] = row  # a branch would be a coin toss
            left += goes_left
            right += uint64(1) - goes_left


@step
def _sprout(nodes: Any, index: int, start: int, end: int, depth: int) -> None:
    """A new leaf. A point that has reached one goes "left" to the same leaf for ever."""
    node = nodes[index]
    node.start, node.end, node.depth = start, end, depth
    node.left, node.feature, node.threshold = index, 0, np.inf


@step
def _grow(recipe: Recipe, x: Any, order: Any, size: int, home: Any, kept: bool, room: Room) -> None:
    """Grow a tree on ``size`` rows. On one feature a split moves no row, and only leaves count."""
    nodes, frontier = room.nodes, room.frontier
    zero = np.int64(0)  # for a literal, numba would compile what is called a second time
    n_nodes, examined, waiting = zero + 1, 0, 0
    _sprout(nodes, zero, zero, size, zero)
    while n_nodes < 2 * recipe.max_leaves - 1 or examined < n_nodes:
        if examined < n_nodes:
            frontier[waiting] = examined
            waiting += _examine(nodes[examined], recipe, x, order, home, kept, room)
            examined += 1
            continue
        if not waiting:
            break
        waiting -= 1
        if recipe.max_leaves < size:  # the order matters, so the best split goes first
            for i in range(waiting):
                if nodes[frontier[i]].gain > nodes[frontier[waiting]].gain:
                    frontier[i], frontier[waiting] = frontier[waiting], frontier[i]
        node = nodes[frontier[waiting]]
        if len(x) > 1:
            rows = room.lists[node.depth & 1, node.feature]
            node.threshold = _midpoint(x[node.feature], rows, np.int64(node.cut))
            _divide(node, recipe, x, home, kept, room)
        node.left = n_nodes
        for start, end in ((node.start, node.cut), (node.cut, node.end)):
            _sprout(nodes, n_nodes, np.int64(start), np.int64(end), node.depth + 1)
            n_nodes += 1


@step
def _grow_fully(values: Any, rows: Any, room: Room) -> None:
    """On one feature a full tree ends with a leaf for each x, whichever splits came first."""
    start, total_weight, total = 0, 0.0, 0.0
    for i in range(len(rows)):
        total_weight += room.weight[rows[i]]
        total += room.weighted[rows[i]]
        if i + 1 == len(rows) or _varies(values[rows[i]], values[rows[i + 1]]):
            room.leaf_end[start], room.leaf_value[start] = i + 1, total / total_weight
            start, total_weight, total = i + 1, 0.0, 0.0


@step
def _midpoint(values: Any, rows: Any, cut: int) -> Any:
    return (np.float64(values[rows[cut - 1]]) + np.float64(values[rows[cut]])) / 2


@step
def _add_steps(values: Any, rows: Any, points: Any, rate: float, out: Any, room: Room) -> None:
    """Add a tree on one feature to ``out``, by passing along its leaves and the sorted points."""
    start, i = np.int64(0), uint64(0)
    while start < len(rows):
        end = np.int64(room.leaf_end[start])
        edge = _midpoint(values, rows, end) if end < len(rows) else np.inf
        value = rate * room.leaf_value[start]
        while i < uint64(len(points)) and points[i] <= edge:
            out[i] += value
            i += uint64(1)
        start = end


@step
def _add_tree(points: Any, rate: float, out: Any, room: Room) -> None:
    """Add a tree to ``out``. Points go down side by side, so that none waits on its last step."""
    nodes, walkers = room.nodes, room.walkers
    for first in range(0, len(out), len(walkers)):
        count = min(len(walkers), len(out) - first)
        for i in range(count):
            walkers[i] = 0
        moving = 1
        while moving:
            moving = 0
            for i in range(count):
                node = nodes[walkers[i]]
                child = node.left + (points[node.feature, uint64(first + i)] > node.threshold)
                moving |= child ^ nodes[uint64(child)].left
                walkers[i] = child
        for i in range(count):
            out[uint64(first + i)] += rate * nodes[walkers[i]].value


@numba.njit(nogil=True, **OPTIONS)
def add_trees(
    recipe: Recipe,
    first: int,
    last: int,
    X: Any,
    orders: Any,
    Y: Any,
    seeds: Any,
    at: Any,
    fitted: Any,
    predicted: Any,
    room: Room,
) -> None:
    """Grow trees ``first`` to ``last`` - 1 on each set, and add them to the two running sums.

    ``X`` is (n_sets, d, n) and ``at`` (1 or n_sets, d, m), both float32 and, if d is 1, sorted.
    ``orders`` is ``X``'s argsort. A tree's chance comes from its set's seed and its own number.
    """
    n_sets, d, n = X.shape
    kept = recipe.features_per_tree <= SORTING_COST * recipe.features_per_split
    unlimited = min(recipe.max_depth, recipe.max_leaves) == n and recipe.min_split == 2
    for s in range(n_sets):
        x, order, y = X[s], orders[s], Y[s]
        for feature in range(0 if kept else d):
            for place in range(n):
                row = order[feature, place]
                room.rank[feature, row] = place * (x[feature, row] > x[feature, order[feature, 0]])

        for tree in range(first, last):
            room.chance[0] = _mix(uint64(seeds[s] << 32 | tree))
            _draw_rows(recipe, room.weight, room.chance)
            large = 0
            for row in range(n):
                room.target[row] = y[row] - fitted[s, row] if recipe.boosted else y[row]
                room.weighted[row] = room.weight[row] * room.target[row]
                large += abs(room.target[row] - room.target[0]) > 1e-3
            for j in range(d):
                room.features[j] = j
            for j in range(recipe.features_per_tree if recipe.features_per_tree < d else 1):
                _draw_feature(room.features, room.chance, j, d)

            home, size = room.features[0], np.int64(0)  # the home feature's list is always kept
            for j in range(recipe.features_per_tree if kept else 1):
                feature, size = room.features[j], np.int64(0)
                for place in range(n):
                    room.lists[0, feature, uint64(size)] = order[feature, place]
                    size += room.weight[order[feature, place]] > 0
            rows = room.lists[0, home, :size]

            if d == 1 and unlimited and large:  # with tiny targets, nodes count as pure too soon
                _grow_fully(x[0], rows, room)
            else:
                _grow(recipe, x, order, size, home, kept, room)
            for points, out in ((x, fitted[s]), (at[s % len(at)], predicted[s])):
                if d == 1:
                    _add_steps(x[0], rows, points[0], recipe.rate, out, room)
                else:
                    _add_tree(points, recipe.rate, out, room)


with suppress(RuntimeError):  # no folder can be written to, so each process compiles for itself
    add_trees.enable_caching()
