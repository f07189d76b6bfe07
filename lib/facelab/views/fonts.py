"""Fonts for every plot in the kernel, so that Chinese survives in a student's own plots too."""

from importlib.resources import files

import matplotlib as mpl
from matplotlib.font_manager import fontManager


def use_fonts() -> None:
    fontManager.addfont(str(files("pylopdf_fonts_zh_cn") / "NotoSansSC-Regular.otf"))
    mpl.rcParams["font.family"] = ["DejaVu Sans", "Noto Sans SC"]
