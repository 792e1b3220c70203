"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

CourseFolder = Annotated[
    Path, typer.Option("--course", help="The folder that holds lessons/ and solutions/.")
]
Lessons = Annotated[
    list[str] | None, typer.Argument(help="Such as 01 02 04. All lessons if none is named.")
]
