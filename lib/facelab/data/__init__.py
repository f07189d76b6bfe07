"""A set of faces, the built-in sets, and resizing."""

from . import builtin
