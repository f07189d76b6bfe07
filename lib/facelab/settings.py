"""Read and check lab.toml. Standard library only, so that a mistake is refused at once."""

import datetime
import json
import os
import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

SPLITS = ("random", "first", "odd-even", "given")
LAYOUTS = ("book", "article", "two-column")
Rule = tuple[Callable[[Any], Any], str]


class Mistake(ValueError):
    """A mistake in lab.toml, or in the data that it names. A notebook shows just the message."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


@contextmanager
def briefly(prefix: str = "") -> Iterator[None]:
    """Raise any refusal as a Mistake."""
    try:
        yield
    except (ValueError, OSError) as error:
        raise Mistake(f"{prefix}{error}") from None


def whole(value: Any, least: int = 1) -> bool:
    return type(value) is int and value >= least


def wholes(value: Any, length: int | None = None) -> bool:
    return (
        isinstance(value, list)
        and len(value) == (length or len(value)) > 0
        and all(map(whole, value))
    )


def is_train(value: Any) -> bool:
    share = isinstance(value, float) and 0 < value < 1
    return share or whole(value) or (wholes(value, 2) and value[0] <= value[1])


TEXT: Rule = (lambda v: isinstance(v, str), "text in quotes")
COUNT: Rule = (whole, "a whole number, 1 or more")
FLAG: Rule = (lambda v: isinstance(v, bool), "true or false")
SHAPE: Rule = (lambda v: wholes(v, 2), "[height, width], such as [56, 46]")
READING: dict[str, Rule] = {  # allowed at the top, for every set, and inside one set's table
    "size": SHAPE,
    "shape": SHAPE,
    "transpose": FLAG,
    "person": TEXT,
    "pattern": TEXT,
    "crop": FLAG,
    "per_person": COUNT,
    "split_file": TEXT,
    "encoding": TEXT,
    "people": COUNT,
    "shots": (lambda v: whole(v) or wholes(v), "a count such as 7, or a list such as [1, 2, 14]"),
}
SET = READING | {"path": TEXT, "name": TEXT}
TOP = READING | {
    **dict.fromkeys(["title", "author", "course"], TEXT),
    "date": (lambda v: isinstance(v, str | datetime.date), "a date, or text in quotes"),
    "data": (lambda v: isinstance(v, str | list | dict), "a path in quotes, or a list of them"),
    "split": (lambda v: str(v).lower() in SPLITS, " or ".join(f'"{s}"' for s in SPLITS)),
    "train": (is_train, "a count such as 5, a range such as [5, 7] or a share such as 0.6"),
    "repeats": COUNT,
    "seed": (lambda v: whole(v, 0), "a whole number, 0 or more"),
    "k": COUNT,
    "language": (lambda v: str(v).lower() in ("en", "zh"), '"en" or "zh"'),
    "layout": (lambda v: str(v).lower() in LAYOUTS, " or ".join(f'"{s}"' for s in LAYOUTS)),
    "details": (
        lambda v: isinstance(v, list) and all(isinstance(line, str) for line in v),
        'a list of lines, such as ["Student number: 2027001", "Class 3"]',
    ),
    "ks": (wholes, "a list of whole numbers, such as [10, 20, 40]"),
}


@dataclass(frozen=True)
class Settings:
    """Each entry of `data` holds a path (None for the built-in ORL) and how to read it."""

    title: str = "Face recognition with principal component analysis"
    author: str = ""
    course: str = ""
    date: str = field(default_factory=lambda: datetime.date.today().isoformat())
    data: tuple[dict[str, Any], ...] = ({"path": None},)
    split: str | None = None
    train: Any = None
    repeats: int | None = None
    seed: int = 0
    ks: tuple[int, ...] | None = None
    k: int | None = None
    language: str = "en"
    layout: str | None = None
    details: tuple[str, ...] = ()

    @property
    def built_in(self) -> bool:
        return all(entry["path"] is None for entry in self.data)


def checked(table: dict[str, Any], rules: dict[str, Rule], where: str) -> dict[str, Any]:
    clean = {}
    for key, value in table.items():
        if key.lower() not in rules:
            guess = get_close_matches(key.lower(), rules, 1)
            hint = f"Did you mean {guess[0]}?" if guess else f"The keys are {', '.join(rules)}."
            raise ValueError(f"{where}: unknown key {key}. {hint}")
        valid, expected = rules[key.lower()]
        if key.lower() in clean:
            raise ValueError(f"{where}: {key} is set twice.")
        if not valid(value):
            raise ValueError(f"{where}: {key} must be {expected}, not {value!r}.")
        clean[key.lower()] = tuple(value) if isinstance(value, list) else value
    return clean


def data_set(entry: Any, reading: dict[str, Any], file: Path) -> dict[str, Any]:
    entry = checked(entry if isinstance(entry, dict) else {"path": entry}, SET, f"{file}, in data")
    if not entry.get("path"):
        raise ValueError(f'{file}: each set in data needs a path, such as path = "faces.zip".')
    path = file.parent / os.path.expanduser(entry["path"])
    if split_file := (reading | entry).get("split_file"):
        entry["split_file"] = file.parent / os.path.expanduser(split_file)
    if path.exists():
        return reading | entry | {"path": path}
    if entry["path"].upper() == "ORL":
        return reading | entry | {"path": None}
    raise ValueError(f"The data set {path} does not exist. Check data in {file.name}, or --data.")


@briefly()
def read(path: Path | None = None, data: Sequence[str] = ()) -> Settings:
    """The settings in `path`, $FACELAB_SETTINGS or ./lab.toml; `data` replaces their data sets."""
    named = path or os.environ.get("FACELAB_SETTINGS")
    file = Path(named or "lab.toml").absolute()
    try:
        text = file.read_text(encoding="utf-8-sig") if named or file.exists() else ""
        values = checked(tomllib.loads(text), TOP, str(file))
    except UnicodeDecodeError as error:
        raise ValueError(f"{file} is not UTF-8 text. Save it again as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        hint = "Text needs straight quotes: single ones if it has a backslash."
        line = (
            text.splitlines()[int(at[1]) - 1]
            if (at := re.search(r"line (\d+)", str(error)))
            else ""
        )
        raise ValueError(f"{file}: {error}: {line.strip()}. {hint}") from error
    reading = {key: values.pop(key) for key in READING if key in values}
    given = [
        str(Path(p).absolute()) for p in data or json.loads(os.environ.get("FACELAB_DATA", "[]"))
    ]
    sets = given or values.get("data")
    sets = sets if isinstance(sets, tuple | list) else [sets] * bool(sets)
    values["data"] = tuple(data_set(s, reading, file) for s in sets) or (reading | {"path": None},)
    for key in {"date", "split", "language", "layout"} & values.keys():
        values[key] = str(values[key]) if key == "date" else values[key].lower()
    split, train = values.get("split"), values.get("train")
    if train and (split in ("odd-even", "given") or split == "first" and isinstance(train, tuple)):
        raise ValueError(
            f'{file}: split = "{split}" cannot use train = {train}. Change one of them.'
        )
    return Settings(**values)
