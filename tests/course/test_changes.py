"""Every lesson follows a student's change of its noise or its size."""

import pytest
from lesson_runs import COURSE, lost_curves, run_lesson, settings_of, work_to_extremes

FACTORS = [("noise_sd", 1 / 3), ("noise_sd", 3), ("n_train", 2)]
CHANGES = [
    pytest.param(
        path, {name: settings_of(path)[name] * factor}, id=f"{path.stem}-{name}x{factor:.2g}"
    )
    for path in COURSE.lessons()
    for name, factor in FACTORS
    if name in settings_of(path)
]


@pytest.mark.parametrize(("path", "change"), CHANGES)
def test_nothing_raises_and_no_figure_loses_a_curve(path, change):
    run = run_lesson(path, **change)
    assert not (lost := lost_curves(run)), "\n".join(lost)
    assert {name: run[name] for name in change} == change, "a later cell sets it again"
    for explorer in run["explorers"]:
        work_to_extremes(explorer)
