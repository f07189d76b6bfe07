"""Pictures in forms that every browser, and every version of Word, can show."""

from base64 import b64encode
from io import BytesIO
from pathlib import Path

import typst
from PIL import Image, ImageOps

WIDEST = 1600  # pixels: twice the width of the text


def upright(path: Path) -> Image.Image:
    with Image.open(path) as image:
        turned = ImageOps.exif_transpose(image).convert("RGBA")
    turned.thumbnail((WIDEST, 4 * WIDEST))
    return turned


def data_url(path: Path) -> str:
    if path.suffix in (".svg", ".gif"):  # a drawing, or perhaps an animation
        kind, content = {".svg": "svg+xml", ".gif": "gif"}[path.suffix], path.read_bytes()
    else:
        upright(path).save(file := BytesIO(), "webp", quality=88, method=2)
        kind, content = "webp", file.getvalue()
    return f"data:image/{kind};base64,{b64encode(content).decode()}"


def for_word(folder: Path) -> None:
    """Write word/NAME.png for each picture that is not a PNG already."""
    (folder / "word").mkdir()
    for path in [*folder.glob("media/*"), *folder.glob("figures/*")]:
        copy = folder / "word" / f"{path.name}.png"
        if path.suffix == ".svg":
            name, source = path.relative_to(folder).as_posix(), folder / "drawing.typ"
            page = f'#page(width: 8in, height: auto, margin: 0pt, image("{name}", width: 8in))'
            source.write_text(page, encoding="utf-8")
            typst.compile(source, copy, format="png", ppi=WIDEST / 8)
        elif path.suffix != ".png":
            upright(path).save(copy, compress_level=3)
