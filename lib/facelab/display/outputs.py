"""The way every output leaves the kernel."""

import html
import os
import re
from typing import Any

from IPython.display import display

from .. import settings
from ..phrases import phrase

REPORT = "application/vnd.facelab+json"
WIDGET = "application/vnd.jupyter.widget-view+json"


def mode() -> str:
    """ "live" in JupyterLab, "still" for saved notebooks and tests, "report" in a build."""
    return os.environ.get("FACELAB_MODE") or "live"


def in_language(english: str) -> str:
    return phrase(english, settings.read().language)


def publish(bundle: dict[str, Any]) -> None:
    display(bundle, raw=True)


def unmarked(markdown: str) -> str:
    """Roughly the words of a caption, for alt text."""
    words = re.sub(r"\]\([^)]*\)|</?span>|[\[*$`\\]", "", markdown)
    return html.unescape(" ".join(words.split()))
