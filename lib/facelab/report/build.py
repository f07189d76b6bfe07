"""`facelab report`: refuse what can be refused, run the notebooks, and swap the new report in."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from facelab import settings
from facelab.classroom.update import outdated
from facelab.ipynb import CHECKOUT, SHIPPED, Notebooks, gather, tags
from facelab.report.answers import select, unfinished
from facelab.report.execute import execute
from facelab.report.folder import REPORTS, contents, copy_figures, publish, replaceable, staging
from facelab.report.parts import Files
from facelab.report.typeset import rehearse, typeset


def introduce(notebooks: Notebooks, toml: Path, chosen: settings.Settings) -> None:
    folder = next(iter(notebooks)).parent
    whose = f"those in {folder}"
    if folder != Path.cwd():
        whose = f"the ones shipped with facelab, as {Path.cwd()} has none"
    data = ", ".join(str(entry["path"] or "the built-in ORL faces") for entry in chosen.data)
    print(f"Notebooks: {whose}\nSettings:  {toml}\nData:      {data}", flush=True)


def build(
    out: Path = Path("build"),
    data: Sequence[str] = (),
    code: str = "teaching",
    only: Sequence[str] = (),
    solutions: bool = False,
    figures: Path | None = None,
) -> None:
    """Use the notebooks and lab.toml of the current folder, or else the shipped ones."""
    if os.environ.get("FACELAB_MODE") == "report":
        return  # a cell holds `!facelab report`, and this is the build running it
    here, out = Path.cwd(), out.resolve()
    toml = (here if (here / "lab.toml").exists() else SHIPPED) / "lab.toml"
    paths = [str(Path(path).expanduser().absolute()) for path in data]
    chosen = settings.read(toml, paths)
    notebooks = gather(here, only)
    introduce(notebooks, toml, chosen)
    if old := [path.name for path, notebook in notebooks.items() if outdated(notebook)]:
        advice = "Run `facelab init . --update`, which keeps your changes, and build again."
        raise ValueError(f"{', '.join(old)}: copied from facelab 0.1.0. {advice}")
    if not chosen.built_in and (figures or out == CHECKOUT.parent):
        raise ValueError(
            "Only figures of the built-in faces may go where git would take them. "
            "Leave out --figures, and give the report a folder of its own."
        )
    replaceable(out)
    select(notebooks, solutions)
    rehearse(notebooks, chosen, code)
    if not chosen.built_in:
        from facelab.lab import Lab  # slow to import

        Lab(chosen).sets  # noqa: B018  (refuse bad data once, before any kernel starts)
    out.mkdir(parents=True, exist_ok=True)
    if out == (here / "build").resolve() and not (out / ".gitignore").exists():
        (out / ".gitignore").write_text("*\n")
    variables = {"FACELAB_MODE": "report", "FACELAB_SETTINGS": str(toml)}
    with staging(out) as stage:
        execute(notebooks, variables | ({"FACELAB_DATA": json.dumps(paths)} if paths else {}))
        print("Typesetting", flush=True)
        typeset(notebooks, chosen, code, Files(stage, taken=contents(out) - replaceable(out)))
        publish(stage, out)
    if figures and figures.resolve() != out / "figures":
        copy_figures(out, figures)
    cells = [cell for notebook in notebooks.values() for cell in notebook.cells]
    if not solutions and any("solution" in tags(cell) for cell in cells):
        print("Left out the exercises' solutions, which --solutions prints.")
    print(*unfinished(notebooks), *(f"Wrote {out / name}" for name in REPORTS), sep="\n")
