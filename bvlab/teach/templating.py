"""How every template is filled: text is escaped unless marked safe, and no name may be missing."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2


def templates(folder: Path, **filters: Callable[..., Any]) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder),
        autoescape=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(filters)
    return environment
