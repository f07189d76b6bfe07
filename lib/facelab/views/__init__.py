"""Pictures, tables and computed sentences. Views draw what they are handed."""

from ..display.cells import to_csv, to_latex
from .images import gallery, thumbnails
from .numbered import figure, slider, table
from .results import accuracy, confusion
from .space import space
from .style import literal, palette
from .text import counted, listed, plain, say, spread
