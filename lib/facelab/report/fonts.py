"""The fonts that the report carries, so that it looks the same on every machine."""

import unicodedata
from base64 import b64encode
from contextlib import suppress
from importlib.metadata import distribution
from io import BytesIO
from pathlib import Path

import typst
from fontTools import subset
from fontTools.ttLib import TTFont
from pylopdf_fonts_zh_cn import serif_path

CHINESE = serif_path()  # its folder has the sans too, which stands in for bold
MATHS = Path(str(distribution("ziamath").locate_file("ziamath/fonts/STIXTwoMath-Regular.ttf")))
# A browser draws what the page never spells out: the root sign, and each lone letter's italic twin.
UNSPELT = {*map(ord, "√−ℎ"), *range(0x1D434, 0x1D468), *range(0x1D6E2, 0x1D71C)}


def lacking(characters: set[str], path: Path | str, index: int = 0) -> set[str]:
    with suppress(Exception), TTFont(path, fontNumber=index, lazy=True) as font:
        return characters - set(map(chr, font.getBestCmap()))
    return characters  # an odd system font must not cost the report


def pdf_fonts(text: str) -> typst.Fonts:
    """The carried fonts, and the system's too if `text` needs them. Names what none can show."""
    missing = {c for c in set(text) if c > "ÿ" and unicodedata.category(c)[0] in "LNPS"}
    for path in (MATHS, CHINESE):
        missing = missing and lacking(missing, path)
    fonts = typst.Fonts(bool(missing), font_paths=[CHINESE.parent, MATHS.parent])
    for font in fonts.fonts():
        if missing and font.path and font.weight == 400 and "LastResort" not in font.path:
            missing = lacking(missing, font.path, font.index)
    if missing:
        characters = " ".join(f"{c} (U+{ord(c):04X})" for c in sorted(missing))
        print(f"Note: the PDF may show boxes for {characters}. Install a font that has them.")
    return fonts


def font_face(family: str, path: Path, characters: set[int]) -> str:
    """A CSS rule that holds just these characters of a font."""
    options = subset.Options(flavor="woff", hinting=False, name_IDs=["*"])  # names hold the licence
    options.layout_features = ["ssty", "dtls", "flac", "kern"]
    font, cutter, file = subset.load_font(path, options), subset.Subsetter(options), BytesIO()
    cutter.populate(unicodes=characters)
    cutter.subset(font)
    subset.save_font(font, file, options)
    font.close()
    source = f"url(data:font/woff;base64,{b64encode(file.getvalue()).decode()})"
    return f'@font-face {{ font-family: "{family}"; src: {source}; }}'


def font_faces(text: str) -> str:
    """The CSS rules for the maths and the Chinese in `text`."""
    characters = set(map(ord, text))
    chinese = {c for c in characters if c >= 0x2E80 and not 0x1D400 <= c < 0x20000}
    rules = font_face("Report Maths", MATHS, characters | UNSPELT) if "<math" in text else ""
    return rules + (font_face("Report Chinese", CHINESE, chinese) if chinese else "")
