"""Write small notebooks, run the command, and read what it wrote."""

import os
import re
import subprocess
import sys
from html.parser import HTMLParser

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from pypdf import PdfReader

COMMAND = [sys.executable, "-m", "facelab"]


def prose(source, *tags, **more):
    return new_markdown_cell(source, metadata={"tags": list(tags)}, **more)


def code(source, *tags, **more):
    return new_code_cell(source, metadata={"tags": list(tags)}, **more)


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
