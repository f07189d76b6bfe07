"""Write small notebooks, run the command, and read what it wrote."""

import os
import re
import subprocess
import sys
import zipfile
from html import unescape
from html.parser import HTMLParser

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from pypdf import PdfReader

from facelab.display.outputs import REPORT
from facelab.report import typeset as typesetting
from facelab.report.parts import Files
from facelab.settings import Settings

COMMAND = [sys.executable, "-m", "facelab"]
SETUP = f"""
import base64, io
from IPython.display import Markdown, display
from PIL import Image

def picture(shade, kind="png", size=(1400, 500)):
    Image.new("RGB", size, (shade, 120, 160)).save(file := io.BytesIO(), kind)
    return base64.b64encode(file.getvalue()).decode()

def show(**content):
    display({{{REPORT!r}: content, "text/plain": "IGNORED"}}, raw=True)

def figure(name, caption="A caption.", shade=0, **more):
    show(kind="figure", name=name, caption=caption, alt="Alt " + name, png=picture(shade), **more)

def table(name, markdown="| K | Error |\\n|---|--:|\\n| 10 | 4.25 |"):
    show(kind="table", name=name, caption="Errors.", markdown=markdown, csv="é,1\\r\\n", latex="T")
"""


def prose(source, *tags, **more):
    return new_markdown_cell(source, metadata={"tags": list(tags)}, **more)


def code(source, *tags, **more):
    return new_code_cell(source, metadata={"tags": list(tags)}, **more)


def shows(**content):
    return code("", outputs=[new_output("display_data", {REPORT: content})])


def write(path, *cells, **metadata):
    nbformat.write(new_notebook(cells=list(cells), metadata=metadata), path)


def facelab(folder, *arguments, **env):
    options = {
        "cwd": folder,
        "env": os.environ | {"PYTHONIOENCODING": "utf-8"} | env,
        "capture_output": True,
        "encoding": "utf-8",
    }
    return subprocess.run([*COMMAND, *map(str, arguments)], **options)


def squeeze(text):
    return "".join(text.split())


class Words(HTMLParser):
    text = ""

    def handle_data(self, data):
        self.text += data


def texts(folder):
    """What a reader sees in the HTML and in the PDF, without white space."""
    page, words = (folder / "report.html").read_text(encoding="utf-8"), Words()
    words.feed(re.sub(r"(?s)<(script|style|annotation)\b.*?</\1>", "", page))
    pdf = "".join(page.extract_text() for page in PdfReader(folder / "report.pdf").pages)
    return squeeze(words.text), squeeze(pdf)


def word_xml(folder, part="document"):
    with zipfile.ZipFile(folder / "report.docx") as archive:
        return archive.read(f"word/{part}.xml").decode()


def word_text(folder):
    """The same for Word, less the numbers that Word gives to headings."""
    return squeeze(unescape(re.sub("<[^>]*>", "", word_xml(folder))))


def typeset(folder, *cells, shown="teaching", **settings):
    """Convert cells without running them."""
    notebooks = {folder / "01_mine.ipynb": new_notebook(cells=list(cells))}
    typesetting.typeset(notebooks, Settings(**settings), shown, Files(folder, set()))
    return texts(folder)
