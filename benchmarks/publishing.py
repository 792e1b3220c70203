"""Building the decks, against nbconvert on the same lessons.

Run ``python benchmarks/publishing.py`` for every lesson, or name some: ``... 01 04``.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bvlab.course import Course, notebooks, select


def seconds(folder: Path, *command: str) -> float:
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", *command], cwd=folder, capture_output=True)
    if done.returncode:
        sys.exit(done.stderr.decode())
    return time.perf_counter() - start


def main() -> None:
    names = [path.stem for path in select(Course.installed().lessons(), sys.argv[1:])]
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        lessons = root / "lessons"
        skipped = shutil.ignore_patterns("*.ipynb")
        shutil.copytree(Course.installed().root / "lessons", lessons, ignore=skipped)
        for name in names:
            notebook = notebooks.assemble(notebooks.read_source(lessons / f"{name}.py").cells)
            (lessons / f"peer_{name}.ipynb").write_text(notebooks.to_text(notebook), "utf-8")
        slides = ("bvlab", "slides", *names)
        # Ours goes first, so any compiling that is left to do counts against it.
        times = {"Full build": seconds(root, *slides)}
        times["Nothing changed"] = seconds(root, *slides)
        with (lessons / f"{names[0]}.py").open("a", encoding="utf-8") as lesson:
            lesson.write("\n# %% [markdown]\n# One more sentence.\n")
        times["One sentence changed"] = seconds(root, *slides)
        for suffix in ("pdf", "pptx"):
            times[f"Then as {suffix.upper()}"] = seconds(root, *slides, "--format", suffix)
        copies = [f"peer_{name}.ipynb" for name in names]
        peer = seconds(lessons, "nbconvert", "--execute", "--to", "slides", *copies)
    print(f"| {len(names)} lessons | Seconds | nbconvert's time over this |\n|---|---|---|")
    print(f"| `jupyter nbconvert --execute --to slides` | {peer:.1f} | |")
    for case, taken in times.items():
        print(f"| {case} | {taken:.2f} | {peer / taken:.1f}x |")


if __name__ == "__main__":
    main()
