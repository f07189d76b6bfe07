"""Time facelab beside its peers, check that the answers agree, and print Markdown tables."""

import argparse
import os

os.environ["TQDM_DISABLE"] = "1"

import commands  # noqa: E402
import library  # noqa: E402
import sets  # noqa: E402
import sliders  # noqa: E402

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parts = ["library", "sliders", "report", "sections", "readers"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--sizes", nargs="+", choices=sets.SIZES, default=list(sets.SIZES))
    parser.add_argument("--only", nargs="+", help="the rows, notebooks or sections to time")
    parser.add_argument("--yale-b", help="Extended Yale B at 32 x 32, to use as the 38x64 set")
    parser.add_argument("--older", help="the `facelab` command of another version, to time too")
    given = parser.parse_args()
    if "library" in given.parts:
        library.run(given.sizes, given.yale_b, given.only)
    if "sliders" in given.parts:
        sliders.run(given.only)
    if "report" in given.parts:
        commands.report(given.older)
    if "sections" in given.parts:
        commands.sections(given.only)
    if "readers" in given.parts:
        commands.readers()
