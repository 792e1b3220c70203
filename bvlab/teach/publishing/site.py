"""The course as static pages, with its notebooks to download."""

import json
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urlsplit

from lxml.html import HtmlElement

from bvlab.checks.seal import sealed_in
from bvlab.course import Course
from bvlab.course.contents import Contents
from bvlab.course.notebooks import anchor
from bvlab.course.student_copies import student_files, wheel_name
from bvlab.teach.fingerprints import state
from bvlab.teach.publishing.cache import Cache, Product
from bvlab.teach.publishing.document import Document, documents
from bvlab.teach.publishing.filling import render
from bvlab.teach.publishing.markup import to_text
from bvlab.teach.wheel import wheel

RUNNING = "how-to-run.html"
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg")
_EXTERNAL = re.compile(r"[a-zA-Z][\w+.-]*:|//")


@dataclass(eq=False)
class Page:
    """``sections`` are the id and text of each second-level heading, and ``ids`` those of all."""

    document: Document
    file: str
    sections: list[tuple[str, str]] = field(default_factory=list)
    ids: set[str] = field(default_factory=set)
    downloads: dict[str, str] = field(default_factory=dict)


def build(course: Course, names: Sequence[str], cache: Cache) -> Product:
    """Every file of the site. Of the course's other folders, only ``exercises/`` is read."""
    contents = Contents.of(course, names)
    paths = contents.lessons + course.pages()
    with documents(paths, cache, contents) as finished:
        done = {document.path: document for document in finished}
    paths.sort(key=lambda path: path.stem != "welcome")
    pages = {path.stem: _page(done[path]) for path in paths}
    edits = {path.stem: document.edits for path, document in done.items()}
    read = {path.stem: document.reads for path, document in done.items()}
    files = student_files(contents, edits, rearranged=False, installs=True, read=read)
    site = Product({_download(name): _relinked(name, data) for name, data in files.items()}, {})
    site.files |= wheel(student_files(contents, edits, installs=True, read=read))
    site.notes += contents.missing()
    folders = {course.root / "lessons", *(p for p in course.root.glob("lessons/**") if p.is_dir())}
    data = [course.root / name for name in files if not name.endswith(".ipynb")]
    watched = [path for path in [*folders, *data] if path.name != "__pycache__"]
    site.reads |= {str(path): state(path) for path in watched}
    for stem, page in pages.items():
        site.reads |= page.document.reads
        site.notes += page.document.notes + _relink(page, pages, site)
        page.downloads = (
            _downloads(stem, files)
            if any(p.cell.kind == "code" for p in page.document.parts) or stem in contents.sets
            else {}
        )
    shared = {"pages": list(pages.values()), "about": contents.about, "wheel": wheel_name()}
    site.files["index.html"] = render(
        "page.html", page=None, title="Contents", **shared
    )  # unless there is a welcome
    site.files[RUNNING] = render("page.html", page=None, title="How to run the notebooks", **shared)
    for page in pages.values():
        site.files[page.file] = render(
            "page.html", page=page, title=to_text(page.document.title), **shared
        )
    index = [entry for page in pages.values() for entry in _index(page)]
    site.files["search-index.js"] = f"window.bvIndex = {json.dumps(index)};\n".encode()
    return site


def _download(name: str) -> str:
    """A file's name on the site. In a folder of downloads, a set must differ from its lesson."""
    return re.sub(r"^(exercises/[^/]*)\.ipynb$", r"\1_exercises.ipynb", name)


def _relinked(name: str, data: bytes) -> bytes:
    """A notebook whose links go by the sets' names on the site."""
    link = re.compile(rb"(\]\(\.\./exercises/[^/)#]*)\.ipynb")
    return link.sub(rb"\1_exercises.ipynb", data) if name.endswith(".ipynb") else data


def _downloads(stem: str, files: dict[str, bytes]) -> dict[str, str]:
    """The words for each of a page's links to a notebook, or to a file that one needs."""
    links = {}
    for folder, words in [("lessons", "this notebook"), ("exercises", "the exercises")]:
        if (name := f"{folder}/{stem}.ipynb") in files:
            needed = sealed_in(files[name].decode()).get("files", [])
            links[_download(name)] = f"Download {words}"
            links |= {f"{folder}/{file}": file for file in needed if not file.endswith(_PICTURES)}
    return links


def _index(page: Page) -> Iterator[dict[str, str]]:
    """What the search finds: each section, and each term that a table's row defines."""
    name = to_text(page.document.title)
    sections: dict[tuple[str, str], list[str]] = {(name, ""): []}
    texts = sections[name, ""]
    for block in (block for part in page.document.parts for block in part.blocks):
        terms = block.tree.xpath(".//tr[@id]")
        sections |= {(to_text(row[0]), row.get("id")): list(map(to_text, row[1:])) for row in terms}
        if block.kind == "heading" and block.tree[0].get("id"):
            texts = sections[to_text(block.tree), block.tree[0].get("id")] = []
        elif block.kind in ("text", "code", "table") and not terms:
            texts.append(to_text(block.tree))
    for (title, place), own in sections.items():
        href = f"{quote(page.file)}#{quote(place)}".removesuffix("#")
        yield {"title": title, "page": name, "href": href, "text": " ".join(own)}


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
    for row in (row for tree in trees for row in tree.xpath(".//tr[td[1]/*[1][self::strong]]")):
        if not (row[0].text or "").strip() and (name := anchor(to_text(row[0]))) not in page.ids:
            row.set("id", name)  # a term of the glossary
            page.ids.add(name)
            term, link = row[0][0], row.makeelement("a", href=f"#{quote(name)}")
            link.tail, term.tail = term.tail, None
            row[0].replace(term, link)
            link.append(term)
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
    if (
        name.startswith("lessons/")
        and not name.startswith(("lessons/checkins/", "lessons/claims/"))
        and not re.match(r"lessons/\d.*\.(py|ipynb)$", name)
    ):
        site.reads[str(path)] = state(path)
        if path.is_file():
            site.files[name] = path.read_bytes()
    if (name := _download(name)) not in site.files:
        link.drop_tag()
        return False
    link.attrib.update({"href": quote(name), "download": ""})
    return True
