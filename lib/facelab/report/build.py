"""Build the report beside the previous one, and swap it in only when it is whole."""

import json
import shutil
import signal
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from facelab import settings
from facelab.report.execute import execute
from facelab.report.notebooks import CHECKOUT, SHIPPED, Notebooks, gather
from facelab.report.page import write_page
from facelab.report.pandoc import pandoc
from facelab.report.parts import Files, collect
from facelab.report.pdf import write_pdf

TEMPLATES = Path(__file__).parent / "templates"
LIST = ".facelab-files"  # the figures and tables that the last build wrote


def contents(folder: Path) -> set[str]:
    kinds = ("figures", "tables")
    return {f"{kind}/{path.name}" for kind in kinds for path in (folder / kind).glob("*")}


def written(out: Path) -> set[str]:
    names = (out / LIST).read_text(encoding="utf-8").split("\n") if (out / LIST).exists() else []
    return contents(out) & set(names)


def convert(notebooks: Notebooks, about: dict[str, str], code: str, files: Files) -> None:
    """Write report.html, report.pdf, figures/ and tables/ into `files.folder`."""
    stage, parts = files.folder, list(collect(notebooks, code, files))
    light = [{key: part[key] for key in part.keys() - {"frames", "plotly"}} for part in parts]
    shutil.copytree(TEMPLATES, stage, copy_function=shutil.copyfile, dirs_exist_ok=True)
    (stage / "about.json").write_text(json.dumps(about))
    (stage / "parts.json").write_text(json.dumps({"about": about, "parts": light}))
    pandoc(stage, "parts.json", "--from=join.lua", "--output=document.json")
    with ThreadPoolExecutor() as pool:
        for job in [pool.submit(write_pdf, stage), pool.submit(write_page, stage, parts)]:
            job.result()


def publish(stage: Path, out: Path) -> None:
    """Move the new files in and our stale ones out. The user's own files are left alone."""
    new, old = contents(stage), written(out)
    (stage / LIST).write_text("\n".join(sorted(new)), encoding="utf-8")
    for kind in ("figures", "tables"):
        (out / kind).mkdir(exist_ok=True)
    handlers = {s: signal.signal(s, signal.SIG_IGN) for s in (signal.SIGINT, signal.SIGTERM)}
    try:
        for name in ["report.pdf", "report.html", *new, LIST]:  # a viewer may have locked the PDF
            (stage / name).replace(out / name)
        for name in old - new:
            (out / name).unlink()
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def build(
    out: Path = Path("build"),
    data: Sequence[str] = (),
    code: str = "teaching",
    only: Sequence[str] = (),
    solutions: bool = False,
    figures: Path | None = None,
) -> None:
    """`facelab report`, on the notebooks and lab.toml of the current folder or the shipped ones."""
    here, out = Path.cwd(), out.resolve()
    toml = (here if (here / "lab.toml").exists() else SHIPPED) / "lab.toml"
    paths = [str(Path(path).expanduser().absolute()) for path in data]
    chosen = settings.read(toml, paths)
    notebooks = gather(here, only, solutions)
    if not chosen.built_in:
        if figures or out == CHECKOUT.parent:
            raise ValueError(
                "Only figures of the built-in faces may go where git would take them. "
                "Leave out --figures, and give the report a folder of its own."
            )
        from facelab.lab import Lab  # slow to import

        Lab(chosen).sets  # noqa: B018  (refuse bad data once, before any kernel starts)
    out.mkdir(parents=True, exist_ok=True)
    if out == (here / "build").resolve() and not (out / ".gitignore").exists():
        (out / ".gitignore").write_text("*\n")
    variables = {"FACELAB_MODE": "report", "FACELAB_SETTINGS": str(toml)}
    execute(notebooks, variables | ({"FACELAB_DATA": json.dumps(paths)} if paths else {}))
    print("Typesetting", flush=True)
    about = {key: getattr(chosen, key) for key in ("title", "author", "course", "date")}
    with TemporaryDirectory(prefix=".facelab-", dir=out) as stage:
        convert(notebooks, about, code, Files(Path(stage), taken=contents(out) - written(out)))
        publish(Path(stage), out)
    if figures and figures.resolve() != out / "figures":
        figures.mkdir(parents=True, exist_ok=True)
        for name in written(out):
            if name.startswith("figures/"):
                shutil.copy(out / name, figures)
    print(f"Wrote {out / 'report.html'}\nWrote {out / 'report.pdf'}")
