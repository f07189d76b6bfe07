"""One image file as an upright grey picture, cropped to the face on request."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import IO

import numpy as np
from PIL import ExifTags, Image, ImageOps

from ..data.resize import Size, fit, resize
from .crop import SEARCH_SIDE, cropped
from .files import reading
from .limits import MAX_PHOTO_PIXELS

# Not all that Pillow knows: it would hand PostScript to an outside program.
FORMATS = ["PPM", "BMP", "PNG", "JPEG", "GIF", "TIFF", "WEBP", "HEIF", "TGA"]
CROP_SHAPE = (112, 92)


class TooLarge(ValueError):
    """The photo is past the limit."""


def read_photo(
    source: str | PathLike[str] | bytes | memoryview | IO[bytes],
    size: Size | None = None,
    crop: bool = False,
    *,
    name: str = "The photo",
) -> np.ndarray:
    """A path, bytes or an open file as (h, w) in [0, 1], prepared as `load_faces` prepares it."""
    if isinstance(source, str | PathLike):
        with Path(source).expanduser().open("rb") as file:
            return read_photo(file, size, crop, name=Path(source).name)
    stream = BytesIO(source) if isinstance(source, bytes | bytearray | memoryview) else source
    with opened(stream, name) as image:
        shape = fit(CROP_SHAPE if crop else upright_shape(image), size)
        with reading(name):
            grey = _decode(image, 4 * SEARCH_SIDE if crop else 4 * max(shape))
    return cropped(grey, shape, name) if crop else resize(grey, shape)


@contextmanager
def opened(stream: IO[bytes], name: str) -> Iterator[Image.Image]:
    """The image with only its header read."""
    _add_heic()
    too_large = f"{name} has over {MAX_PHOTO_PIXELS // 10**6} megapixels: save a smaller copy."
    # Pillow warns of sizes below our limit, and of metadata that is not used here.
    with warnings.catch_warnings(action="ignore"):
        try:
            image = Image.open(stream, formats=FORMATS)
        except Image.DecompressionBombError as error:
            raise TooLarge(too_large) from error
        except Exception as error:
            raise ValueError(f"{name} is damaged or is no image: replace or remove it.") from error
        if image.width * image.height > MAX_PHOTO_PIXELS:
            raise TooLarge(too_large)
        yield image


def upright_shape(image: Image.Image) -> tuple[int, int]:
    """(height, width) once the EXIF orientation is applied, as Pillow has done for a TIFF."""
    exif = Image.Image.getexif(image)  # PNG's own getexif would decode every pixel
    sideways = image.format != "TIFF" and exif.get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
    return image.size if sideways else image.size[::-1]


def _decode(image: Image.Image, side: int) -> np.ndarray:
    """Grey pixels in [0, 1]. Above a megapixel, shrink while the shorter side stays >= `side`."""
    large = image.width * image.height > 10**6
    if large:
        image.draft(None, (side, side))
    ImageOps.exif_transpose(image, in_place=True)
    white = 65535 if image.mode.startswith("I") else 255
    grey = image.convert("F" if image.mode[0] in "IF" else "L")
    pixels = np.asarray(grey.reduce(max(1, min(grey.size) // side)) if large else grey, float)
    if not 0 <= pixels.min() <= pixels.max() <= white:
        raise ValueError(f"its pixels are not within 0 to {white}")
    return pixels if image.mode == "F" and pixels.max() <= 1 else pixels / white


@cache
def _add_heic() -> None:
    from pillow_heif import register_heif_opener

    register_heif_opener()
