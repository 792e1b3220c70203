"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

CourseFolder = Annotated[
    Path, typer.Option("--course", help="The folder that holds lessons/ and solutions/.")
]
