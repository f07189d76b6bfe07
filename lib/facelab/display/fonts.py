"""Fonts for every plot in the kernel, so that names survive in a student's own plots too."""

from importlib.resources import files

import matplotlib as mpl
from matplotlib.font_manager import fontManager

# The first that is installed of each row: Windows, macOS, Linux. Each font slows all text a bit.
SYSTEM = [
    ["Malgun Gothic", "Apple SD Gothic Neo", "Noto Sans CJK JP", "NanumGothic"],  # Korean
    ["Leelawadee UI", "Thonburi", "Noto Sans Thai", "Loma"],  # Thai
    ["Nirmala UI", "Arial Unicode MS", "Noto Sans Devanagari"],  # the scripts of India
]


def use_fonts() -> None:
    fontManager.addfont(str(files("pylopdf_fonts_zh_cn") / "NotoSansSC-Regular.otf"))
    installed = set(fontManager.get_font_names())
    found = [[name for name in row if name in installed] for row in SYSTEM]
    mpl.rcParams["font.family"] = ["DejaVu Sans", "Noto Sans SC", *(row[0] for row in found if row)]
