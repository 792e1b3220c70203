"""What ``bvlab slides`` and ``bvlab site`` do. The converters load only if there is work."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from bvlab.course import Course, CourseError, select
from bvlab.course.about import FILE, About
from bvlab.course.records import fingerprint
from bvlab.teach.delivery import check_shareable, deliver
from bvlab.teach.fingerprints import software, state
from bvlab.teach.publishing.cache import Cache, Product
from bvlab.teach.publishing.edits import deliver_site, keep_edited

WRITERS = {"html": "reveal", "pdf": "pdf", "pptx": "powerpoint"}


def slides(
    course: Course, names: Sequence[str], out: Path, suffix: str, *, fresh: bool = False
) -> Product:
    """Write one file for each lesson named, or for every lesson."""
    paths = _lessons(course, names)
    cache, key = Cache(course.root, fresh=fresh), _key(course, course.checkins())
    found = {path: cache.get(f"{path.stem}.{suffix}", key) for path in paths}
    products = {path: product for path, product in found.items() if product}
    if stale := [path for path in paths if path not in products]:
        from bvlab.teach.publishing.deck import Deck
        from bvlab.teach.publishing.document import documents
        from bvlab.teach.publishing.layout import crowded

        writer = import_module(f"{__package__}.{WRITERS[suffix]}")
        with documents(stale, cache) as finished:
            for document in finished:
                deck, name = (
                    Deck.of(document, About.of(course.root)),
                    f"{document.path.stem}.{suffix}",
                )
                notes = document.notes + crowded(deck)
                products[document.path] = Product({name: writer.write(deck)}, document.reads, notes)
                cache.put(name, key, products[document.path])
    result = Product({}, {})
    for path in paths:
        result.files |= products[path].files
        result.notes += products[path].notes
    keep_edited(result, out)
    deliver(result.files.items(), out)
    return result


def site(course: Course, out: Path, names: Sequence[str] = (), *, fresh: bool = False) -> Product:
    """Write these lessons, or all, and every page, with notebooks and exercises to download."""
    check_shareable(out, course)
    sources = course.lessons() + course.pages() + course.checkins() + course.exercises()
    cache, key = Cache(course.root, fresh=fresh), _key(course, sources, names)
    product = cache.get("site", key)
    if not product:
        from bvlab.teach.publishing.site import build

        product = build(course, names, cache)
        cache.put("site", key, product)
    deliver_site(product.files, out)
    return product


def _key(course: Course, paths: list[Path], names: Sequence[str] = ()) -> str:
    states = [(path.name, state(path)) for path in [*paths, course.root / FILE]]
    return fingerprint([software(), states, sorted(names)])


def _lessons(course: Course, names: Sequence[str]) -> list[Path]:
    """The course's lessons of these names, and any other notebooks that are named by path."""
    files = [
        Path(name).resolve() for name in names if name.endswith(".ipynb") and Path(name).is_file()
    ]
    outside = [path for path in files if path.with_suffix(".py") not in course.lessons()]
    if outside and len(outside) == len(names):
        return outside
    if not (lessons := sorted([*course.lessons(), *course.outside_notebooks()])):
        raise CourseError(
            f"There are no lessons in {course.root / 'lessons'}. "
            "A lesson's name starts with its number, as in 01_mse.py."
        )
    return (
        select(lessons, [name for name in names if Path(name).resolve() not in outside]) + outside
    )
