"""The lessons' explorers, each in the file of its name. Each returns an ``Explorer`` widget."""

# These are not loaded lazily: a module would then hide the function of the same name.
from bvlab.explorers.average_of_many import average_of_many
from bvlab.explorers.cross_validation import cross_validation
from bvlab.explorers.diagnose import diagnose
from bvlab.explorers.double_descent import double_descent
from bvlab.explorers.drag import drag
from bvlab.explorers.explore import explore
from bvlab.explorers.forest_and_boosting import forest_and_boosting
from bvlab.explorers.line_by_hand import line_by_hand
from bvlab.explorers.one_at_a_time import one_at_a_time
from bvlab.explorers.one_point import one_point
from bvlab.explorers.overfitting import overfitting
from bvlab.explorers.resplit import resplit
from bvlab.explorers.ridge import ridge
from bvlab.explorers.sketch import sketch
from bvlab.explorers.smoothers import smoothers
from bvlab.explorers.votes import votes

__all__ = [
    "average_of_many",
    "cross_validation",
    "diagnose",
    "double_descent",
    "drag",
    "explore",
    "forest_and_boosting",
    "line_by_hand",
    "one_at_a_time",
    "one_point",
    "overfitting",
    "resplit",
    "ridge",
    "sketch",
    "smoothers",
    "votes",
]
