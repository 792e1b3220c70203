"""The error for a fault in a table, and not in the code that reads it."""


class TableError(ValueError):
    """Its message names the column and what to do. A notebook shows that and no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [f"{type(self).__name__}: {self}"]


class ColumnTypeError(TableError, TypeError):
    """A column holds the wrong kind of value."""
