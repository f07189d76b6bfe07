"""Pictures, tables and computed sentences. Views draw what they are handed."""

from .figures import figure, space
from .images import flow, gallery, thumbnails
from .plots import bars, curves, heatmap, histograms, points, segments
from .results import accuracy, slices
from .sliders import slider
from .tables import table, to_csv, to_latex
from .text import check, listed, plain, say, spread, versus
