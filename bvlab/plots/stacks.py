"""Pictures of the terms found on a real table, or for a classifier."""

from typing import Any

from bvlab.base.results import Result, Results
from bvlab.plots.general import bars, ceiling, curves, from_zero, is_sweep, looks_geometric
from bvlab.plots.marks import hline
from bvlab.plots.panel import Panel

ROLES = {
    "noise": "noise",
    "bias2": "bias2",
    "bias_effect": "bias2",
    "bias2_plus_noise": "bias2_plus_noise",
    "variance": "variance",
    "variance_hurts": "variance",
    "variance_helps": "e",
}
AXES = {"n_train": "training rows"}


def terms(result: Result, **options: Any) -> Panel:
    """A bar for each term, with two standard errors."""
    series = _series(result)
    heights = {series[term]: [value] for term, value in result.terms.items()}
    errors = {series[term]: [getattr(result.se, term)] for term in series}
    return bars([result.model], heights, se=errors, ylabel=result.unit).but(**options)


def stacked(results: Results, **options: Any) -> Panel:
    """A stack of terms per label. A term that lowers the total hangs below zero."""
    first, table = results.first, results.table
    series = _series(first)
    top = [term for term in series if term != "variance_helps"][-1]
    heights = {key: table[term] for term, key in series.items()}
    errors = {series[top]: table[f"{first.TOTAL}_se"]}
    return bars(results.labels, heights, stacked=True, se=errors, **_axes(results) | options)


def compared(results: Results, **options: Any) -> Panel:
    """A curve per term and for their sum if the labels are numbers, or else ``stacked``."""
    if not is_sweep(results.labels):
        return stacked(results, **{"xlabel": ""} | options)
    first, table = results.first, results.table.sort_index()
    total = ("test", first.names[first.TOTAL].removesuffix(" (sum)"))
    series = {key: table[term] for term, key in _series(first).items()}
    series[total] = table[first.TOTAL]
    options = _axes(results) | {"xlog": looks_geometric(table.index)} | options
    panel = curves(table.index, series, se={total: table[f"{first.TOTAL}_se"]}, **options)
    if "variance_helps" in table:
        return panel.add(hline(0))
    if panel.ylim or panel.ylog or ceiling(series[total]) > series[total].max():
        return from_zero(panel)
    return panel.but(ylim=(0, ceiling(series[total])))  # one wild fit must not flatten the rest


def _series(result: Result) -> dict[str, tuple[str, str]]:
    return {term: (ROLES[term], result.names[term]) for term in result.PARTS}


def _axes(results: Results) -> dict[str, Any]:
    return {"xlabel": AXES.get(results.name, results.name), "ylabel": results.first.unit}
