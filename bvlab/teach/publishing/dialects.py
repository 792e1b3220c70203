"""What notebooks written for other tools hold: MyST, badges, older TeX and RISE's slide marks."""

import re
from typing import Any

from nbformat import NotebookNode

_DIRECTIVE = re.compile(r"^(```+|:::+) *\{([\w-]+)\} *(.*)\n((?s:.*?))^\1 *$", re.M)
_OPTION = re.compile(r"\A(?:---\n(?s:.*?)---\n|(?::[\w-]+:.*\n)*)")
_CODE = r"(?P<code>^(?P<fence>```+|~~~+)(?s:.*?)^(?P=fence)|(?<![}`])(?P<ticks>`+).+?(?P=ticks))"
_BADGE = r"https?://[^\s)\"']*(?:badge|shields\.io|/launch|/open_in)[^\s)\"']*"
_INLINE = re.compile(
    rf"""{_CODE}
      | \{{(?P<role>[\w:-]+)\}}`(?P<words>[^`<]*)(?:<[^`]*>)?`
      | !\[(?P<alt>[^\]]*)\]\({_BADGE}[^)]*\)
      | (?P<image><img\b[^>]*?src=["']{_BADGE}[^>]*>)
      | ^>\ *\[!(?P<alert>[A-Z]+)\]
      | (?<!\$)\\(?:eq)?ref\{{(?P<label>[\w:.-]+)\}}
      | ^\([\w:-]+\)=\ *$""",
    re.M | re.X,
)
_FONTS = {
    "rm": "mathrm",
    "bf": "mathbf",
    "it": "mathit",
    "sf": "mathsf",
    "tt": "mathtt",
    "cal": "mathcal",
}
_DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand|def|(?P<operator>DeclareMathOperator))\*?\s*\{?\\(?P<name>[A-Za-z]+)\}?"
    r"\s*(?:\[(?P<count>\d)\]|(?P<marks>(?:#\d)*))\s*(?=\{)"
)
MOST_EXPANSIONS = 1000


def plain_markdown(text: str) -> str:
    """Markdown with MyST's boxes as block quotes, and each badge as its words."""

    def directive(found: re.Match[str]) -> str:
        kind, argument, body = found[2], found[3].strip(), _OPTION.sub("", found[4]).strip("\n")
        if kind == "math":
            return f"$$\n{argument}\n{body}\n$$"
        if kind in ("figure", "image"):
            return f"![{' '.join(body.split()) or 'A figure'}]({argument})\n\n{body}"
        if kind in ("code", "code-block", "code-cell"):
            return f"```{argument}\n{body}\n```"
        is_titled = kind in ("admonition", "dropdown", "margin", "sidebar") and argument
        lead = f"**{argument}**" if is_titled else f"**{kind.capitalize()}.** {argument}"
        lines = f"{lead}\n\n{_DIRECTIVE.sub(directive, body)}".split("\n")
        return "\n" + "\n".join(f"> {line}" for line in lines) + "\n" if body or argument else ""

    def inline(found: re.Match[str]) -> str:
        if found["role"]:
            return f"${found['words']}$" if found["role"] == "math" else found["words"].strip()
        if found["label"]:
            return f"({found['label']})"
        if found["alert"]:
            return f"> **{found['alert'].capitalize()}.**"
        named = re.search(r"""\balt=["']([^"'<>]*)""", found["image"] or "")
        return found["code"] or found["alt"] or (named[1] if named else "")

    return _INLINE.sub(inline, _DIRECTIVE.sub(directive, text))


def plain_tex(tex: str, macros: dict[str, tuple[int, str]]) -> str:
    """TeX without labels, font switches or macros. It adds to ``macros`` those that it defines."""
    while found := _DEFINITION.search(tex):
        body, end = _group(tex, found.end())
        body = rf"\operatorname{{{body}}}" if found["operator"] else body
        macros[found["name"]] = int(found["count"] or len(found["marks"] or "") // 2), body
        tex = tex[: found.start()] + tex[end:]
    for _ in range(MOST_EXPANSIONS):  # a macro may call itself for ever
        if not (
            found := next((m for m in re.finditer(r"\\([A-Za-z]+)", tex) if m[1] in macros), None)
        ):
            break
        (count, body), end = macros[found[1]], found.end()
        for place in range(1, count + 1):
            argument, end = _group(tex, end)
            body = body.replace(f"#{place}", argument)
        tex = f"{tex[: found.start()]}{body} {tex[end:]}"[:20_000]
    tex = re.sub(r"\\label\{[^{}]*\}|\\(nonumber|notag)\b", "", tex)
    tex = re.sub(
        r"\\(?:eq)?ref\{([^{}]*)\}", lambda label: rf"\text{{({label[1].replace('_', ' ')})}}", tex
    )
    while found := re.search(rf"\\({'|'.join(_FONTS)})(?![A-Za-z])\s*", tex):
        # A switch lasts to the end of its group, or of its cell in a table.
        scope = re.split(r"&|\\\\|\\end\b|\\right\b", _group("{" + tex[found.end() :] + "}", 0)[0])[
            0
        ]
        before, after = tex[: found.start()], tex[found.end() + len(scope) :]
        tex = f"{before}\\{_FONTS[found[1]]}{{{scope}}}{after}"
    return tex.strip()


def _group(tex: str, start: int) -> tuple[str, int]:
    """What is between the braces that open here, or else the next sign, and where that ends."""
    depth = 0
    for token in re.compile(r"\\[A-Za-z]+|\\.|\S").finditer(tex, start):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth <= 0:
            whole = tex[start : token.end()].strip()
            return whole[1:-1] if token[0] == "}" else whole, token.end()
    return tex[start:], len(tex)


def with_our_marks(cells: list[NotebookNode]) -> None:
    """Turn RISE's slide types and Jupyter Book's tags into ``slide`` and ``tags``, in place."""
    kinds = [_slide_type(cell.metadata.get("slideshow")) for cell in cells]
    is_rise = {"slide", "subslide"} & set(kinds) and not any("slide" in c.metadata for c in cells)
    title = "Untitled"
    for cell, kind in zip(cells, kinds, strict=True):
        tags = {str(tag).replace("_", "-") for tag in cell.metadata.get("tags", [])}
        own = {"skip": "skip", "fragment": "step", "notes": "notes"}.get(kind)
        tags |= {"skip"} if "remove-cell" in tags else {own} - {None}  # type: ignore[arg-type]
        heading = (
            re.match(r"\s*(#{1,6}) +(.+)", plain_markdown(cell.source))
            if cell.cell_type == "markdown"
            else None
        )
        title = heading[2].strip() if heading else title
        if is_rise and not tags & {"notes", "remove-input", "hide-input"}:
            tags.add("show")
        if (
            is_rise
            and kind in ("slide", "subslide")
            and not (heading and heading[1] == "#" and cell is cells[0])
        ):
            cell.metadata["slide"] = title
            tags |= {"titled"} if heading else set()
        cell.metadata["tags"] = sorted(tags)


def _slide_type(marks: Any) -> str:
    return str(marks.get("slide_type", "")) if isinstance(marks, dict) else ""
