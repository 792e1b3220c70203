"""The course as static pages, with its notebooks to download."""

import posixpath
import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urlsplit

from lxml.html import HtmlElement

from bvlab.course import Course
from bvlab.course.notebooks import anchor
from bvlab.course.student_copies import student_files
from bvlab.teach.fingerprints import state
from bvlab.teach.publishing.cache import Cache, Product
from bvlab.teach.publishing.document import Document, documents
from bvlab.teach.publishing.filling import render
from bvlab.teach.publishing.markup import to_text

_EXTERNAL = re.compile(r"[a-zA-Z][\w+.-]*:|//")


@dataclass(eq=False)
class Page:
    """``sections`` are the id and text of each second-level heading, and ``ids`` those of all."""

    document: Document
    file: str
    sections: list[tuple[str, str]] = field(default_factory=list)
    ids: set[str] = field(default_factory=set)


def build(course: Course, cache: Cache) -> Product:
    """Every file of the site. Of the course's other folders, only ``exercises/`` is read."""
    paths = course.lessons() + course.pages()
    with documents(paths, cache) as finished:
        done = {document.path: document for document in finished}
    paths.sort(key=lambda path: path.stem != "welcome")
    pages = {path.stem: _page(done[path]) for path in paths}
    site = Product(student_files(course, rearranged=False), {})
    folders = {course.root / "lessons", *(p for p in course.root.glob("lessons/**") if p.is_dir())}
    data = [course.root / name for name in site.files if not name.endswith(".ipynb")]
    watched = [path for path in [*folders, *data] if path.name != "__pycache__"]
    site.reads |= {str(path): state(path) for path in watched}
    for page in pages.values():
        site.reads |= page.document.reads
        site.notes += page.document.notes + _relink(page, pages, site)
    shared = {"pages": list(pages.values()), "downloads": set(site.files)}
    site.files["index.html"] = render("page.html", page=None, **shared)  # unless there is a welcome
    site.files |= {page.file: render("page.html", page=page, **shared) for page in pages.values()}
    return site


def _page(document: Document) -> Page:
    stem = document.path.stem
    page = Page(document, "index.html" if stem == "welcome" else f"{stem}.html")
    trees = [block.tree for part in document.parts for block in part.blocks]
    headings = [each for tree in trees for each in tree.iter("h1", "h2", "h3", "h4", "h5", "h6")]
    for heading in [document.title, *headings]:
        name = anchor(to_text(heading))
        if name not in page.ids:  # as in Jupyter, a link goes to the first of its name
            heading.set("id", name)
            page.ids.add(name)
            page.sections += [(name, to_text(heading))] * (heading.tag == "h2")
    page.ids |= {name for tree in trees for name in tree.xpath(".//@id | .//a/@name")}
    return page


def _relink(page: Page, pages: dict[str, Page], site: Product) -> list[str]:
    """Point each link at a page or a download. Return a note for each that leads nowhere."""
    notes = []
    for part in page.document.parts:
        for link in [link for block in part.blocks for link in block.tree.xpath(".//a[@href]")]:
            address = link.get("href")
            if not _EXTERNAL.match(address) and not _point(link, page, pages, site):
                notes.append(f"{part.cell.where} links to {address}, which is not on the site.")
    return notes


def _point(link: HtmlElement, page: Page, pages: dict[str, Page], site: Product) -> bool:
    address = urlsplit(link.get("href"))
    name = posixpath.normpath(f"lessons/{unquote(address.path) or page.document.path.name}")
    folder, file = posixpath.split(name)
    stem, suffix = posixpath.splitext(file)
    if folder == "lessons" and stem in pages and suffix in (".ipynb", ".py"):
        link.set("href", quote(pages[stem].file) + f"#{address.fragment}".removesuffix("#"))
        return not address.fragment or unquote(address.fragment) in pages[stem].ids
    path = page.document.path.parent.parent / name
    if name.startswith("lessons/") and not name.startswith("lessons/checkins/"):
        site.reads[str(path)] = state(path)
        if path.is_file():
            site.files[name] = path.read_bytes()
    if name not in site.files:
        link.drop_tag()
        return False
    link.attrib.update({"href": quote(name), "download": ""})
    return True
