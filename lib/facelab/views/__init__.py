"""Pictures, tables and computed sentences. Views draw what they are handed."""

from .figures import figure
from .images import gallery, thumbnails
from .results import accuracy, confusion
from .sliders import slider
from .space import space
from .style import literal, palette
from .tables import table, to_csv, to_latex
from .text import counted, listed, plain, say, spread
