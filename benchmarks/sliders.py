"""Slider to picture in the real JupyterLab: an explorer against `interact` on the same figure.

Run with ``python benchmarks/sliders.py``. Needs Chromium on PATH. The clock runs in the browser,
from the slider's event to the first animation frame after the picture has changed.
"""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import nbformat
from playwright.sync_api import Locator, sync_playwright

from bvlab.course.notebooks import assemble, new_cell

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from live_lab import go_to, run_all, serve, wait_for_notebook

CELLS = [
    "import bvlab as bv\nours = bv.explore(bv.Polynomial, bv.problems.cubic(), range(16))\nours",
    """import ipywidgets, matplotlib.pyplot as plt
from bvlab.plots.render import _draw
scenes = [ours.scene([degree, ours.position[1]]) for degree in range(16)]  # computed beforehand

@ipywidgets.interact(degree=ipywidgets.IntSlider(0, 0, 15))
def peer(degree):
    _, axes = plt.subplots(1, 2, figsize=(9.4, 3.9))
    for panel, ax in zip(scenes[degree].panels, axes):
        _draw(panel, ax)
    plt.show()""",
    """problem = bv.problems.cubic()
models = {f"Degree {d}": bv.Polynomial(d) for d in (1, 15)}
bv.explorers.drag(models, *problem.sample(rng=0), problem=problem)""",
]
MOVE = """async (cell, value) => {
    const look = () => cell.querySelector('.bv-panels')?.children[0].lastChild.firstChild.markup
        ?? cell.querySelector('.jp-OutputArea img')?.src;
    const before = look();
    const changed = new Promise((done) => {
        const watcher = new MutationObserver(() => {
            if (look() && look() !== before) done(watcher.disconnect());
        });
        watcher.observe(cell, { subtree: true, childList: true, attributes: true });
    });
    const start = performance.now();
    const input = cell.querySelector('input[type=range]');
    if (input) {
        input.value = value;
        input.dispatchEvent(new Event('input'));
    } else cell.querySelector('.noUi-target').noUiSlider.set(value);
    await changed;
    await new Promise(requestAnimationFrame);
    return performance.now() - start;
}"""

DRAG = """async (cell, value) => {
    const curve = () => cell.querySelector('.bv-panels').innerHTML, before = curve();
    const start = performance.now(), key = value % 2 ? 'ArrowUp' : 'ArrowDown';
    const point = cell.querySelector('.bv-handles [tabindex="0"]');
    point.dispatchEvent(new KeyboardEvent('keydown', { key }));
    await new Promise(requestAnimationFrame);
    const time = performance.now() - start;
    if (curve() === before) throw new Error('The picture did not follow the point.');
    return time;
}"""


def milliseconds(cell: Locator, move: str = MOVE) -> list[float]:
    cell.locator(".bv-panels, .jp-OutputArea img").first.wait_for()
    times = []
    for degree in [*range(1, 16), *range(14, -1, -1)]:
        times.append(cell.evaluate(move, degree))
        cell.page.wait_for_timeout(107)  # not a whole number of frames
    return times


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        course = Path(scratch, "course")
        course.mkdir()
        nbformat.write(assemble([new_cell("code", c) for c in CELLS]), course / "race.ipynb")
        with serve(course, Path(scratch, "home")) as address:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1400, "height": 900})
            page.goto(address("lab/tree/race.ipynb"))
            wait_for_notebook(page, "race.ipynb")
            run_all(page)
            ours = milliseconds(go_to(page, "bv.explore"))
            peer = milliseconds(go_to(page, "interact"))
            drag = milliseconds(go_to(page, "explorers.drag"), DRAG)
    print("| Widget | Median | Slowest |\n|---|---|---|")
    for name, times in {"`bv.explore`": ours, "A point moved": drag, "`interact`": peer}.items():
        print(f"| {name} | {statistics.median(times):.0f} ms | {max(times):.0f} ms |")
    print(f"\nRatio of medians: {statistics.median(peer) / statistics.median(ours):.1f}x")


if __name__ == "__main__":
    main()
