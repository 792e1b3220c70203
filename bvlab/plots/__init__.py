"""Pictures. Each function returns a ``Panel``: show it with ``bv.show`` or ``panel.plot(ax)``."""

from bvlab.plots.fitted import fit, fits
from bvlab.plots.general import bars, ceiling, curves, from_zero, histogram
from bvlab.plots.marks import band, boxes, dots, gaps, heat, hline, line, lines, text, vline
from bvlab.plots.panel import Panel, limits, same_scale
from bvlab.plots.results import terms, tradeoff

__all__ = [
    "Panel",
    "band",
    "bars",
    "boxes",
    "ceiling",
    "curves",
    "dots",
    "fit",
    "fits",
    "from_zero",
    "gaps",
    "heat",
    "histogram",
    "hline",
    "limits",
    "line",
    "lines",
    "same_scale",
    "terms",
    "text",
    "tradeoff",
    "vline",
]
