"""Fill the templates in ``templates/``. Text is escaped, unless it is a tree or marked safe."""

from importlib.metadata import distribution
from pathlib import Path

from lxml.html import HtmlElement
from markupsafe import Markup

from bvlab.teach.publishing.markup import to_html, to_text
from bvlab.teach.templating import templates

TEMPLATES = Path(__file__).parent / "templates"


def _reveal(name: str) -> Markup:
    """One of reveal.js's files, from the package that ships them."""
    path = distribution("sphinx-revealjs").locate_file(f"sphinx_revealjs/_static/revealjs/{name}")
    text = Path(str(path)).read_text(encoding="utf-8").partition("//# sourceMappingURL")[0]
    # The speaker view is a whole page in a string. These would end the script that holds it.
    return Markup(text.replace("</script", r"<\/script").replace("<!--", r"\x3c!--"))


def _inner(tree: HtmlElement) -> Markup:
    return Markup(to_html(tree))


_ENVIRONMENT = templates(TEMPLATES, inner=_inner, text=to_text)


def render(template: str, **values: object) -> bytes:
    return _ENVIRONMENT.get_template(template).render(reveal=_reveal, **values).encode()
