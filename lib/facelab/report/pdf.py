"""Write the joined document as a PDF, with Typst."""

import json
import re
from pathlib import Path

import typst

from facelab.report.fonts import pdf_fonts
from facelab.report.pandoc import pandoc


def write_pdf(folder: Path) -> None:
    """Make report.pdf from document.json."""
    options = "--template=pdf.typ --lua-filter=pdf.lua --syntax-highlighting=idiomatic"
    source = pandoc(folder, "document.json", "--to=typst-smart", *options.split())
    (folder / "report.typ").write_text(source, encoding="utf-8")
    fonts = pdf_fonts((folder / "document.json").read_text(encoding="utf-8"))
    floating: list[str] = []
    try:
        # A figure stays where it was written unless that would leave a hole in the page. Floating
        # one moves all that follows it, so each round settles one figure in each chapter.
        while True:
            inputs = {"floating": json.dumps(floating)}
            compiler = typst.Compiler(folder / "report.typ", folder, fonts, sys_inputs=inputs)
            holes = json.loads(compiler.query("<hole>", field="value"))
            if not holes:
                break
            floating += {chapter: name for chapter, name in reversed(holes)}.values()
        compiler.compile(output=folder / "report.pdf")
    except RuntimeError as error:
        details = getattr(error, "diagnostic", str(error))
        line = re.search(r"report\.typ:(\d+)", details)
        above = "\n".join(source.split("\n")[: int(line[1])]) if line else ""
        cell = ["The report", *re.findall(r"(?m)^// from (.*)", above)][-1]
        raise ValueError(f"{cell}: this cannot be typeset.\n\n{details}") from None
