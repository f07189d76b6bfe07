"""`facelab init`: a copy of the notebooks to work in, a sheet, or the starter of a report."""

import os
import re
from pathlib import Path

import nbformat

from facelab.ipynb import SHIPPED, find, read
from facelab.phrases import phrase

from .copies import copies, write
from .stock import STARTER, stock, translated


def hand_out(folder: Path, files: dict[str, str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        if os.path.lexists(folder / name):
            print(f"Kept  {folder / name}, which was already there")
        else:
            write(folder / name, text)
            print(f"Wrote {folder / name}")


def init(folder: Path, exercises: bool = False) -> None:
    """Write the notebooks and lab.toml into `folder`, keeping any file that is already there."""
    sheets = [copy.form["sheet"] for copy in copies(folder) if not copy.form.get("sections")]
    if exercises and not all(sheets):
        raise ValueError(f"{folder} holds notebooks with solutions. Put the sheet in a new folder.")
    names = [path.name for path in find(SHIPPED) if path.name != STARTER]
    files = {name: nbformat.writes(stock(name, exercises or any(sheets))) for name in names}
    hand_out(folder, files | {"lab.toml": (SHIPPED / "lab.toml").read_text(encoding="utf-8")})


def starter(folder: Path, sections: list[str], language: str = "en") -> None:
    """Write one notebook of these sections, and lab.toml. With no section, list them."""
    offered = read(SHIPPED / STARTER).metadata.facelab.sections
    menu = "".join(f"\n  {name:16}{phrase(gives, language)}" for name, gives in offered.items())
    if not sections:
        return print(f"Name one or more of these sections after --report:{menu}")
    if unknown := [name for name in sections if name not in offered]:
        raise ValueError(f"No section is called {unknown[0]!r}. Choose from:{menu}")
    if os.path.lexists(folder / STARTER):
        raise ValueError(f"{folder / STARTER} is already there. Rename it, or use a new folder.")
    notebook = stock(STARTER, sections=[*dict.fromkeys(sections)], language=language)
    toml = translated((SHIPPED / "lab.toml").read_text(encoding="utf-8"), "toml", language)
    if language != "en":
        toml = re.sub(r"# language = .*\n", "", toml) + f'language = "{language}"\n'
    hand_out(folder, {STARTER: nbformat.writes(notebook), "lab.toml": toml})
