"""Write the joined document as a PDF, with Typst."""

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
    try:
        typst.compile(folder / "report.typ", folder / "report.pdf", font_paths=fonts)
    except RuntimeError as error:
        details = getattr(error, "diagnostic", str(error))
        line = re.search(r"report\.typ:(\d+)", details)
        above = "\n".join(source.split("\n")[: int(line[1])]) if line else ""
        cell = ["The report", *re.findall(r"(?m)^// from (.*)", above)][-1]
        raise ValueError(f"{cell}: this cannot be typeset.\n\n{details}") from None
