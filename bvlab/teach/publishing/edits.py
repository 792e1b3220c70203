"""Keep the user's own files safe from new decks and pages."""

from itertools import count
from pathlib import Path

from bvlab.course import CourseError, records
from bvlab.teach.delivery import deliver, holds
from bvlab.teach.publishing.cache import Product

UNEDITED = b"as bvlab wrote it"  # a zip comment, which any program drops when it saves the file
_RECORD = ".bvlab-site.json"


def keep_edited(product: Product, out: Path) -> None:
    """Add a copy of each PowerPoint file that was saved by hand and is about to be replaced."""
    for path in [out / name for name in product.files if name.endswith(".pptx")]:
        if path.is_file() and not (edited := path.read_bytes()).endswith(UNEDITED):
            copies = (path.with_suffix(f".edited-{number}.pptx") for number in count(1))
            copy = next(copy for copy in copies if not copy.exists())
            product.files[copy.name] = edited
            product.notes.append(f"{path} had been edited. That version is now {copy.name}.")


def deliver_site(files: dict[str, bytes], out: Path) -> None:
    """Write a site, and remove the pages that the last build wrote and this one did not."""
    record = out / _RECORD
    earlier = records.files_in(record)
    if record.exists() and not earlier:
        raise CourseError(f"{record} is damaged. Delete it, and build the site again.")
    for name, data in files.items():
        if name not in earlier and (out / name).is_file() and not holds(out / name, data):
            raise CourseError(
                f"{out / name} was not written by `bvlab site`, and would be lost. "
                "Move it away, or choose another folder with --out."
            )
    deliver((files | {_RECORD: records.encode(files=sorted(files))}).items(), out)
    for name in set(earlier) - set(files):
        if (out / name).resolve().is_relative_to(out.resolve()):
            (out / name).unlink(missing_ok=True)
