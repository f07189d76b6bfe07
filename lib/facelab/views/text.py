"""Sentences that the run computes, and the way every output leaves the kernel."""

import html
import os
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
from IPython.display import display


def mode() -> str:
    """ "live" in JupyterLab, "still" for saved notebooks and tests, "report" in a build."""
    return os.environ.get("FACELAB_MODE") or "live"


def publish(bundle: dict[str, Any]) -> None:
    display(bundle, raw=True)


def say(markdown: str) -> None:
    """Show prose. Pass any name that came with the data through `plain`."""
    publish({"text/markdown": re.sub(r"\n +", " ", markdown.strip())})


def plain(text: Any) -> str:
    """Markdown that shows `text` exactly as typed."""
    special = r"""[\\`*_{}\[\]<>#|$&~^@"']|(?<=-)-|(?<=\.)\.|:(?=\S)|^[-+=](?= )"""
    escaped = re.sub(special, lambda match: f"&#{ord(match[0])};", " ".join(str(text).split()))
    return escaped.replace("&#36;", "<span>&#36;</span>")  # or MathJax would pair the dollars


def unmarked(markdown: str) -> str:
    """Roughly the words of a caption, for alt text."""
    words = re.sub(r"\]\([^)]*\)|</?span>|[\[*$`\\]", "", markdown)
    return html.unescape(" ".join(words.split()))


def listed(items: Iterable[Any], most: int = 8) -> str:
    """ "a, b and c", each as typed; past `most`, the rest are counted."""
    words = [plain(item) for item in items]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def spread(shares: Any) -> str:
    """Shares from 0 to 1, one a split, as a percentage: mean ± sd."""
    values = 100 * np.atleast_1d(np.asarray(shares, dtype=float))
    mean = f"{values.mean() + 1e-9:z.1f}".replace("-", "−")  # a half rounds up on every machine
    return mean + (f" ± {values.std(ddof=1):.1f}" if len(values) > 1 else "")


def versus(first: str, a: Any, second: str, b: Any) -> str:
    """A clause that compares two accuracies, split by split."""
    gain = np.atleast_1d(np.asarray(a, dtype=float) - np.asarray(b, dtype=float))
    n, size = len(gain), abs(gain.mean())
    if np.isnan(size):
        return f"{first} cannot be compared with {second}, as one of them did not run"
    if not gain.any():
        return f"{first} ties with {second}"
    verb, lead = ("beats", gain) if gain.mean() > 0 else ("trails", -gain)
    if n == 1:
        return f"{first} {verb} {second} by {spread(lead)} points on the one split"
    if size <= 2 * gain.std(ddof=1) / np.sqrt(n):
        return (
            f"{first} is too close to call against {second} "
            f"(ahead on {np.sum(gain > 0)} of {n} splits, behind on {np.sum(gain < 0)})"
        )
    record = f"{'ahead' if verb == 'beats' else 'behind'} on {np.sum(lead > 0)} of {n} splits"
    return f"{first} {verb} {second} by {spread(lead)} points ({record})"


def check(answer: Any, expected: Any) -> None:
    """Mark the answer to an exercise."""
    if answer is None:
        print("Not answered yet.")
    elif np.shape(answer) != np.shape(expected):
        print(f"Not yet: the shape should be {np.shape(expected)}, not {np.shape(answer)}.")
    else:
        close = np.allclose if np.asarray(expected).dtype.kind == "f" else np.array_equal
        print("Correct." if close(answer, expected) else "Not yet: the values are different.")
