"""What every reader yields: images, and a table of fields with a row for each."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..data.resize import Size
from .limits import TooLarge
from .words import spelling

Arrays = dict[str, np.ndarray]


class Trust(IntEnum):
    """How likely a field is to be the person, going by its name and its place alone."""

    NEVER = 0  # it describes the shot
    NUMBER = 1  # it ends a file's name
    PLAIN = 2
    NAME = 3  # the start of a file's name
    FOLDER = 4
    LABEL = 5
    PERSON = 6


@dataclass(eq=False)
class Field:
    """Something known of each image, as text; "" where it is not known."""

    name: str  # as person="..." takes it
    phrase: str  # as the report says it
    values: Any
    trust: Trust = Trust.PLAIN
    lack: str = "no label"  # why an image without a value is left out

    def __post_init__(self) -> None:
        self.values = np.asarray(self.values, dtype=object)

    @cached_property
    def groups(self) -> np.ndarray:
        """A number for each image, shared by those with one value. Unknown values all differ."""
        codes, values = pd.factorize(self.values)
        codes = pd.factorize(np.array([spelling(value) for value in values], object))[0][codes]
        return pd.factorize(np.where(self.values == "", -1 - np.arange(len(codes)), codes))[0]

    @property
    def count(self) -> int:
        return int(self.groups.max()) + 1

    @property
    def varies(self) -> bool:
        return len(set(self.groups[self.values != ""].tolist())) > 1

    @property
    def repeats(self) -> bool:
        """Whether it varies, and at least half of the images share their value with another."""
        return self.varies and (np.bincount(self.groups)[self.groups] > 1).mean() >= 0.5


@dataclass
class Source:
    """The user's options, and what a reader finds with them."""

    name: str
    size: Size | None = None
    shape: tuple[int, int] | None = None
    transpose: bool = False
    crop: bool = False
    encoding: str = "utf-8-sig"
    split_file: Path | None = None

    fields: list[Field] = field(default_factory=list)
    sides: Any = None  # for each image "train", "test", "val" or ""
    files: list[str] | None = None
    decode: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]] = field(init=False)
    """From row numbers to their images, and the row numbers of those that could be used."""
    left_out: dict[str, tuple[str, int]] = field(default_factory=dict)  # why, and how many images
    notes: list[str] = field(default_factory=list)


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Name the file in whatever a decoder raises: on damaged input, that can be anything."""
    try:
        yield
    except TooLarge:
        raise
    except UnicodeError as error:
        raise ValueError(
            f"{name} is not in the expected encoding: save it as UTF-8, or name its own, "
            'as in encoding="gbk" (Chinese) or encoding="cp1252" (Western).'
        ) from error
    except Exception as error:
        why = str(error).partition("\n")[0]
        raise ValueError(f"{name} cannot be read ({why}): replace or remove it.") from error
