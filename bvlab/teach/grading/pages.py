"""The grader's templates, and the page on which a marker reads every answer to one question."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from markdown_it import MarkdownIt
from markupsafe import Markup

from bvlab.checks.feedback import points, prose
from bvlab.teach.grading import handback
from bvlab.teach.grading.marks import token
from bvlab.teach.grading.responses import Part
from bvlab.teach.grading.rows import Row
from bvlab.teach.grading.schemes import Item, Scheme
from bvlab.teach.grading.sheets import squashed
from bvlab.teach.templating import templates

# Students' text: no HTML, no link to follow and no picture to fetch.
_MARKDOWN = MarkdownIt("js-default").disable(["image", "link", "autolink", "reference"])
_CODE_OR_MATHS = re.compile(r"(`[^`]*`)|\$\$[^$`]+\$\$|\$[^$`\n]+\$")


def _markdown(text: str) -> Markup:
    """Maths is shown as code, since Markdown would drop its stars and backslashes."""
    text = re.sub(r"!\[[^\]]{0,200}\]\(attachment:[^)]{0,200}\)", "", text)
    return Markup(_MARKDOWN.render(_CODE_OR_MATHS.sub(lambda m: m[1] or f"`{m[0]}`", text)))


TEMPLATES = templates(
    Path(__file__).parent / "templates",
    prose=lambda text: Markup(prose(text)),
    markdown=_markdown,
    remarks=handback.remarks,
    points=points,
    g="{:g}".format,
)


def marking_page(scheme: Scheme, item: Item, rows: Sequence[Row], merged: set[str]) -> str:
    """It names nobody. ``merged`` lists the marks from such pages that are in marks.csv."""
    answers = []
    for row in rows:
        if row.marking and (response := row.responses[item.name]).parts:
            [own] = [other for other in row.items if other.name == item.name]
            shown = replace(
                response,
                parts=_nameless(response.parts, row),
                result=_nameless(response.result, row),
            )
            answers.append((token(row, item.name), shown, own, row.decided.get(item.name)))
    answers.sort(key=lambda answer: answer[0])
    decided = {code: vars(made) for code, _, _, made in answers if made and made.points is not None}
    data = {
        "assignment": scheme.assignment,
        "question": item.name,
        "worth": list(item.rubric.values()),
        "disputes": {
            token(r, item.name): r.disputes[item.name] for r in rows if item.name in r.disputes
        },
    }
    return TEMPLATES.get_template("marking.html").render(
        item=item, answers=answers, data=data | {"decided": decided, "merged": sorted(merged)}
    )


def _nameless(parts: list[Part], row: Row) -> list[Part]:
    """Without the student's id or whole name, in either order, if they signed their answer."""
    secrets = {squashed(name) for name in (row.student.name, row.student.id, row.student_id)}
    secrets = {name for name in secrets if len(name) > (4 if name.isdigit() else 2)}

    def blotted(text: str) -> str:
        pieces = re.split(r"([^\W_]+)", text)
        plain = list(map(squashed, pieces[1::2]))
        for size in (3, 2, 1):
            for start in range(len(plain) - size + 1):
                run = plain[start : start + size]
                if any("".join(run[turn:] + run[:turn]) in secrets for turn in range(size)):
                    pieces[2 * start + 1 : 2 * (start + size) : 2] = ["▇"] * size
        return "".join(pieces)

    return [(kind, content if kind == "image" else blotted(content)) for kind, content in parts]
