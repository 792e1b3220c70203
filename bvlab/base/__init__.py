"""What every study stands on, and no student need read: arrays, designs, models and errors."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# The course that came with the package: inside a wheel, or around a checkout.
INSTALLED_COURSE = _PACKAGE / "_course" if (_PACKAGE / "_course").is_dir() else _PACKAGE.parent
