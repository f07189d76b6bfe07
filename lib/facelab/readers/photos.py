"""One image file as an upright grey picture, cropped to the face on request."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from os import PathLike
from os.path import expanduser
from pathlib import Path
from typing import IO

import numpy as np
from PIL import ExifTags, Image, ImageFile, ImageOps, ImageSequence, TiffImagePlugin
from pillow_heif import register_heif_opener

from ..data.resize import Size, fit, resize
from .crop import SEARCH_SIDE, cropped
from .limits import MAX_PHOTO_PIXELS, TooLarge
from .source import reading

# Not all that Pillow knows: it would hand PostScript to an outside program.
FORMATS = ["PPM", "BMP", "PNG", "JPEG", "GIF", "TIFF", "WEBP", "HEIF", "TGA"]
CROP_SHAPE = (112, 92)

register_heif_opener()
TiffImagePlugin.OPEN_INFO |= {  # grey TIFFs that Pillow can unpack, but does not list
    (b"II", 1, (3,), 1, (64,), ()): ("F", "F;64F"),
    (b"MM", 1, (3,), 1, (64,), ()): ("F", "F;64BF"),
    (b"MM", 1, (1,), 1, (32,), ()): ("I", "I;32B"),
    (b"MM", 0, (1,), 1, (16,), ()): ("I;16B", "I;16B"),
}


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
    with opened(stream, name) as image:
        image.seek(page)
        own = upright_shape(image)
        shape = fit(CROP_SHAPE if crop else own, size)
        grey = _decode(image, max(3 * SEARCH_SIDE, 4 * max(shape)) if crop else 4 * max(shape))
    return cropped(grey, shape, name) if crop else resize(grey, shape)


def page_shapes(stream: IO[bytes], name: str) -> list[tuple[int, int]]:
    """The shape of each picture in a file. A phone's further frames are only previews."""
    with opened(stream, name) as image:
        pages = ImageSequence.Iterator(image) if image.format in ("TIFF", "GIF") else [image]
        return [upright_shape(page) for page in pages]


@contextmanager
def opened(stream: IO[bytes], name: str) -> Iterator[ImageFile.ImageFile]:
    """The image with only its header read."""
    # Pillow warns of sizes below our limit, and of metadata that is not used here.
    with reading(name), warnings.catch_warnings(action="ignore"):
        try:
            yield Image.open(stream, formats=FORMATS)
        except Image.DecompressionBombError as error:
            raise TooLarge(
                f"{name} has over {MAX_PHOTO_PIXELS // 10**6} megapixels: save a smaller copy."
            ) from error
        except Image.UnidentifiedImageError as error:
            raise ValueError("it is damaged or is no image") from error


def upright_shape(image: Image.Image) -> tuple[int, int]:
    """(height, width) once the EXIF orientation is applied, as Pillow has done for a TIFF."""
    if image.width * image.height > MAX_PHOTO_PIXELS:
        raise Image.DecompressionBombError
    exif = Image.Image.getexif(image)  # PNG's own getexif would decode every pixel
    sideways = image.format != "TIFF" and exif.get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
    return image.size if sideways else image.size[::-1]


def _decode(image: ImageFile.ImageFile, side: int) -> np.ndarray:
    """Grey pixels in [0, 1]. Above a megapixel, shrink while the shorter side stays >= `side`."""
    large = image.width * image.height > 10**6
    if large:
        image.draft("L", (side, side))
    tags = dict(getattr(image, "tag_v2", {}))
    if image.mode in ("I", "F") and image.tile and image.tile[0].codec_name == "libtiff":
        raw, *rest = image.tile[0].args  # type: ignore  # libtiff has swapped the bytes
        image.tile = [image.tile[0]._replace(args=(raw.replace("B", "N"), *rest))]
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode[0] not in "IF":
        grey: Image.Image = image
        if image.has_transparency_data:  # on white, as a viewer shows it
            grey = Image.alpha_composite(Image.new("RGBA", grey.size, "#fff"), grey.convert("RGBA"))
        grey = grey.convert("L")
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
