"""A real table's error in two parts, as the model and the number of training rows change."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from bvlab import plots
from bvlab.base.arrays import Seed
from bvlab.base.results import Results
from bvlab.driver import swept
from bvlab.own_data import compare_data
from bvlab.plots import stacks
from bvlab.plots.general import ceiling
from bvlab.widgets.controls import choice, slider
from bvlab.widgets.explorer import Explorer, Scene

SHARES = (0.15, 0.3, 0.6)  # of the largest training size


def diagnose(
    families: Mapping[str, Callable[[Any], Any]],
    values: Iterable[Any],
    X: Any,
    y: Any,
    *,
    name: str = "value",
    n_rounds: int = 4,
    rng: Seed = 0,
    **options: Any,
) -> Explorer:
    """Both terms against a setting, beside both terms against the number of training rows.

    ``families`` maps a name to a function from one of the ``values`` to a model. ``name`` labels
    the values. Other options, such as ``groups``, go to ``compare_data``.
    """
    control = slider(name, values)
    models = {
        (family, value): model
        for family, make in families.items()
        for value, model in zip(*swept(make, control.values, name)[:2], strict=True)
    }
    options |= {"n_rounds": n_rounds, "rng": int(np.random.default_rng(rng).integers(2**63))}
    largest = compare_data(models, X, y, **options)
    smaller = [max(round(share * largest.first.n_train), 2) for share in SHARES]
    options.pop("n_train", None)
    studies = [*(compare_data(models, X, y, n_train=n, **options) for n in smaller), largest]
    by_size = {study.first.n_train: study for study in studies}
    top = ceiling([study[label].test_mse for study in studies for label in models])

    by_value, by_rows = {}, {}
    for family in families:
        for n, study in by_size.items():
            row = Results(control.values, [study[family, v] for v in control.values], name)
            by_value[family, n] = stacks.compared(row, title=f"With {n:,} rows", ylim=(0, top))
        for v, text in zip(control.values, control.texts, strict=True):
            curve = Results(list(by_size), [one[family, v] for one in by_size.values()], "n_train")
            by_rows[family, v] = stacks.compared(curve, title=f"With {name} {text}", ylim=(0, top))

    def draw(family: str, value: Any, n_train: int) -> Scene:
        result, left = by_size[n_train][family, value], by_value[family, n_train]
        here = control.values.index(value) if left.xticks else value
        caption = (
            f"bias² + noise {result.rounded('bias2_plus_noise')}; variance "
            f"{result.rounded('variance')}; together {result.rounded('test_mse')}"
        )
        right = by_rows[family, value].add(plots.vline(n_train))
        return Scene([left.add(plots.vline(here)), right], caption)

    controls = {
        "family": choice("model", families),
        "value": control,
        "n_train": slider("training rows", by_size, largest.first.n_train),
    }
    family, value = largest.best
    alt = (
        f"Both parts of the error, by {name} and by training rows. With {largest.first.n_train:,} "
        f"rows, their sum is lowest for {family} at {name} "
        f"{control.texts[control.values.index(value)]}."
    )
    return Explorer(draw, controls, alt=alt)
