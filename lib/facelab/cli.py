"""The `facelab` command. It imports the heavy modules only once it knows that it needs them."""

import argparse
import signal
import sys
from io import TextIOWrapper
from pathlib import Path
from typing import Any


def parser() -> argparse.ArgumentParser:
    main = argparse.ArgumentParser("facelab", description="A lab report on PCA face recognition.")
    commands = main.add_subparsers(dest="command", required=True)
    option = commands.add_parser(
        "report",
        help="run the notebooks and write the report as HTML, PDF and Word",
        description="Run the notebooks of this folder, or else the shipped ones, and write "
        "report.html, report.pdf, report.docx, figures/ and tables/.",
    ).add_argument
    several: dict = {"nargs": "+", "action": "extend", "default": []}
    option("--data", **several, metavar="PATH", help="your faces, in place of lab.toml's data sets")
    option("--out", type=Path, default="build", metavar="DIR", help="where to write (build)")
    option(
        "--code",
        choices=["teaching", "all", "none"],
        default="teaching",
        help="which code to show (teaching)",
    )
    option("--only", **several, metavar="NOTEBOOK", help="the notebooks, by number or name")
    option("--solutions", action="store_true", help="include the exercises and their solutions")
    option("--figures", type=Path, metavar="DIR", help="copy the figures here (built-in data only)")
    about = "write the notebooks and lab.toml to work in, a sheet, or a report of your own"
    init = commands.add_parser("init", help=about, description=f"In DIR, {about}.")
    init.add_argument("folder", type=Path, metavar="DIR")
    option = init.add_mutually_exclusive_group().add_argument
    option("--exercises", action="store_true", help="replace solutions by stubs, clear outputs")
    option("--update", action="store_true", help="renew the cells that you have not changed")
    option("--report", nargs="*", action="extend", metavar="SECTION", help="with none, list them")
    init.add_argument("--language", choices=["en", "zh"], help="of the --report starter (en)")
    return main


def run(command: str, **options: Any) -> None:
    # Else nbformat's validator spends most of a second on a grammar that notebooks never use.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    if command == "report":
        from facelab.report.build import build

        return build(**options)
    from facelab.classroom import init, update

    if options["report"] is not None:
        return init.starter(options["folder"], options["report"], options["language"] or "en")
    if options["language"]:
        raise ValueError("--language goes with --report: the eleven chapters are in English.")
    if options["update"]:
        return update.update(options["folder"])
    init.init(options["folder"], options["exercises"])


def main(argv: list[str] | None = None) -> int:
    for stream in sys.stdout, sys.stderr:  # redirected on Windows, they cannot spell every name
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    options = vars(parser().parse_args(argv))
    # A request to terminate gets the same clean-up as Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        run(**options)
    except (ValueError, OSError) as error:
        print(f"facelab: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("facelab: interrupted.", file=sys.stderr)
        return 130
    return 0
