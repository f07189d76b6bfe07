"""Sentences that the run computes."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..display.outputs import publish


def say(markdown: str) -> None:
    """Show prose. Pass any name that came with the data through `plain`."""
    publish({"text/markdown": re.sub(r"\n +", " ", markdown.strip())})


def plain(text: Any) -> str:
    """Markdown that shows `text` exactly as typed."""
    special = r"""[\\`*_{}\[\]<>#|$&~^@"']|(?<=-)-|(?<=\.)\.|:(?=\S)|^[-+=](?= )"""
    escaped = re.sub(special, lambda match: f"&#{ord(match[0])};", " ".join(str(text).split()))
    return escaped.replace("&#36;", "<span>&#36;</span>")  # or MathJax would pair the dollars


def listed(items: Iterable[Any], most: int = 8) -> str:
    """ "a, b and c", each as typed; past `most`, the rest are counted."""
    words = [plain(item) for item in items]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(n: int, noun: str, plural: str = "") -> str:
    """ "1 image", "2 images"."""
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def spread(shares: Any) -> str:
    """Shares from 0 to 1, one a split, as a percentage: mean ± sd."""
    values = 100 * np.atleast_1d(np.asarray(shares, dtype=float))
    mean = f"{values.mean() + 1e-9:z.1f}".replace("-", "−")  # a half rounds up on every machine
    return mean + (f" ± {values.std(ddof=1):.1f}" if len(values) > 1 else "")
