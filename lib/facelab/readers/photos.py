"""One image file as an upright grey picture, cropped to the face on request."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from os import PathLike
from os.path import expanduser
from pathlib import Path
from typing import IO

import numpy as np
from PIL import ExifTags, Image, ImageOps, ImageSequence

from ..data.resize import Size, fit, resize
from .crop import SEARCH_SIDE, cropped
from .limits import MAX_PHOTO_PIXELS
from .source import reading

# Not all that Pillow knows: it would hand PostScript to an outside program.
FORMATS = ["PPM", "BMP", "PNG", "JPEG", "GIF", "TIFF", "WEBP", "HEIF", "TGA"]
CROP_SHAPE = (112, 92)


class TooLarge(ValueError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"{name} has over {MAX_PHOTO_PIXELS // 10**6} megapixels: save a smaller copy."
        )


def read_photo(
    source: str | PathLike[str] | bytes | memoryview | IO[bytes],
    size: Size | None = None,
    crop: bool = False,
    *,
    name: str = "The photo",
    page: int = 0,
) -> np.ndarray:
    """A path, bytes or an open file as (h, w) in [0, 1], prepared as `load_faces` prepares it."""
    if isinstance(source, str | PathLike):
        with open(expanduser(source), "rb") as file:
            return read_photo(file, size, crop, name=Path(source).name, page=page)
    stream = BytesIO(source) if isinstance(source, bytes | bytearray | memoryview) else source
    with opened(stream, name) as image, reading(name):
        image.seek(page)
        shape = fit(CROP_SHAPE if crop else upright_shape(image), size)
        grey = _decode(image, max(3 * SEARCH_SIDE, 4 * max(shape)) if crop else 4 * max(shape))
    return cropped(grey, shape, name) if crop else resize(grey, shape)


def page_shapes(stream: IO[bytes], name: str) -> list[tuple[int, int]]:
    """The shape of each picture in a file. A phone's further frames are only previews."""
    with opened(stream, name) as image, reading(name):
        pages = ImageSequence.Iterator(image) if image.format in ("TIFF", "GIF") else [image]
        shapes = [upright_shape(page) for page in pages]
    if max(h * w for h, w in shapes) > MAX_PHOTO_PIXELS:
        raise TooLarge(name)
    return shapes


@contextmanager
def opened(stream: IO[bytes], name: str) -> Iterator[Image.Image]:
    """The image with only its header read."""
    _add_heic()
    # Pillow warns of sizes below our limit, and of metadata that is not used here.
    with warnings.catch_warnings(action="ignore"):
        try:
            image = _open(stream)
        except Image.DecompressionBombError as error:
            raise TooLarge(name) from error
        except Exception as error:
            raise ValueError(f"{name} is damaged or is no image: replace or remove it.") from error
        if image.width * image.height > MAX_PHOTO_PIXELS:
            raise TooLarge(name)
        yield image


def _open(stream: IO[bytes]) -> Image.Image:
    try:
        return Image.open(stream, formats=FORMATS)
    except Image.UnidentifiedImageError:  # Pillow reads no TIFF of 64-bit floats
        from tifffile import TiffFile

        stream.seek(0)
        with TiffFile(stream, name="image") as tiff:
            if tiff.series[0].size > MAX_PHOTO_PIXELS:
                raise Image.DecompressionBombError from None
            first, *rest = (Image.fromarray(page.asarray().astype("f4")) for page in tiff.pages)
        first.save(copy := BytesIO(), "TIFF", save_all=True, append_images=rest)
        return Image.open(copy)


def upright_shape(image: Image.Image) -> tuple[int, int]:
    """(height, width) once the EXIF orientation is applied, as Pillow has done for a TIFF."""
    exif = Image.Image.getexif(image)  # PNG's own getexif would decode every pixel
    sideways = image.format != "TIFF" and exif.get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
    return image.size if sideways else image.size[::-1]


def _decode(image: Image.Image, side: int) -> np.ndarray:
    """Grey pixels in [0, 1]. Above a megapixel, shrink while the shorter side stays >= `side`."""
    large = image.width * image.height > 10**6
    if large:
        image.draft("L", (side, side))
    tags = dict(getattr(image, "tag_v2", {}))
    ImageOps.exif_transpose(image, in_place=True)
    deep = image.mode[0] in "IF"
    if image.has_transparency_data and not deep:  # as a viewer shows it
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    if not deep:
        grey = image.convert("L")
        return np.asarray(grey.reduce(max(1, min(grey.size) // side)) if large else grey) / 255
    pixels, bits = np.asarray(image), tags.get(ExifTags.Base.BitsPerSample, [16])[0]
    signed = tags.get(ExifTags.Base.SampleFormat, [1])[0] != 1
    pixels = pixels.view("u4") if bits == 32 and not signed else pixels
    full = 2 ** (bits - signed) - 1  # 32 bits are seldom filled: take the first usual scale
    scales = [1, 255, 65535, full] if bits == 32 or image.mode == "F" else [full]
    white = next((white for white in scales if pixels.max() <= white * 1.001), 0)
    if not white or pixels.min() < -0.001 * white:
        raise ValueError("its pixels are negative or are not numbers")
    pixels = np.clip(pixels / np.float64(white), 0, 1)
    return 1 - pixels if tags.get(ExifTags.Base.PhotometricInterpretation) == 0 else pixels


@cache
def _add_heic() -> None:
    from pillow_heif import register_heif_opener

    register_heif_opener()
