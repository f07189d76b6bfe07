"""The one table of phrases: the report's fixed words and the starter's text, in each language."""

import tomllib
from functools import cache
from pathlib import Path


@cache
def phrases(language: str) -> dict[str, str]:
    """Each English phrase in `language`. Empty for English."""
    table = Path(__file__).with_name("phrases.toml").read_text(encoding="utf-8")
    return tomllib.loads(table).get(language, {})


def phrase(english: str, language: str) -> str:
    return phrases(language).get(english, english)
