"""The look of every plot in the kernel. Change it as any other, through `plt.rcParams`."""

from collections.abc import Iterable
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.rcsetup import cycler

from ..display.fonts import use_fonts

WIDTH = 7.0  # inches: the width of the report's text
# Okabe and Ito's colours, which colour-blind readers can tell apart, with a wine for their yellow.
PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#882255"]
USUAL = dict(zip(["PCA", "SVM", "LDA", "NPE", "LLE", "LPP", "InvariantPCA", "SRC"], PALETTE))
USUAL |= {"1-NN": PALETTE[0], "Raw pixels": "#888888", "Centred pixels": "#555555"}

use_fonts()
mpl.rc("font", size=9)
mpl.rc("text", hinting="none")  # fitting letters to pixels is a third of the time to draw them
mpl.rc("figure", figsize=(WIDTH, 2.4), dpi=110)
mpl.rc("axes", titlesize=9, prop_cycle=cycler(color=PALETTE))
mpl.rc("axes.spines", top=False, right=False)
mpl.rc("xtick", labelsize=8)
mpl.rc("ytick", labelsize=8)
mpl.rc("legend", fontsize=8, frameon=False)


def palette(names: Iterable[Any]) -> dict[Any, str]:
    """A colour for each name, as seaborn's `palette=` takes it. Our methods keep their own."""
    names = list(dict.fromkeys(names))
    spare = [c for c in PALETTE if c not in map(USUAL.get, names)] or PALETTE
    others = [name for name in names if name not in USUAL]
    return {name: USUAL.get(name) or spare[others.index(name) % len(spare)] for name in names}


def literal(names: Any) -> Any:
    """A name, or an array of them, as text that matplotlib shows as it was typed."""
    text = np.char.replace(np.asarray(names).astype(str), "$", r"\$")
    # A legend leaves out a label that starts with an underscore.
    return np.where(np.char.startswith(text, "_"), np.char.add(" ", text), text)[()]
