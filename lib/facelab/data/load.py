"""One door to every kind of data."""

from .builtin import orl
from .faces import Faces
from .resize import Size


def load_faces(path: None = None, size: Size | None = None) -> Faces:
    """The ORL faces, at their own size or at `size`."""
    return orl() if size is None else orl().resized(size)
