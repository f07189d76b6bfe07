"""The `facelab` command. It imports the heavy modules only once it knows that it needs them."""

import argparse
import signal
import sys
from pathlib import Path


def parser() -> argparse.ArgumentParser:
    main = argparse.ArgumentParser("facelab", description="A lab report on PCA face recognition.")
    commands = main.add_subparsers(dest="command", required=True)
    option = commands.add_parser(
        "report",
        help="run the notebooks and write the report as HTML and PDF",
        description="Run the notebooks of this folder, or else the shipped ones, and write "
        "report.html, report.pdf, figures/ and tables/.",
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
    option = commands.add_parser(
        "init",
        help="write a copy of the notebooks and lab.toml to work in",
        description="Write a copy of the notebooks and lab.toml. Nothing is overwritten.",
    ).add_argument
    option("folder", type=Path, metavar="DIR")
    option("--exercises", action="store_true", help="replace solutions by stubs, clear outputs")
    return main


def main(argv: list[str] | None = None) -> int:
    options = vars(parser().parse_args(argv))
    # A request to terminate gets the same clean-up as Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        if options.pop("command") == "init":
            from facelab.classroom.init import init

            init(**options)
        else:
            from facelab.report.build import build

            build(**options)
    except (ValueError, OSError) as error:
        print(f"facelab: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("facelab: interrupted.", file=sys.stderr)
        return 130
    return 0
