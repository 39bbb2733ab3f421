"""What a transcript holds besides the words that were said."""

import re
from collections.abc import Iterator

PRIVATE = "[private]"

_TAG = r"\[[^\[\]]*\]"
# Spanish stands in braces, which may hold only a stem: {escuela}pi.
_NOT_SAID = re.compile(rf"({_TAG})|[{{}}]")
_TAG_OR_WORD = re.compile(rf"{_TAG}|((?:[\w{{}}]|(?<=[\w}}])'(?=\w))+)")
_OURS = re.compile(r"\[\s*(noise|unclear|private)\s*\]", re.IGNORECASE)


def said(text: str) -> str:
    return _NOT_SAID.sub(lambda match: " " if match[1] else "", text)


def words(text: str) -> Iterator[re.Match[str]]:
    """Yield where each word stands, with its braces. What is in square brackets is no word."""
    return (match for match in _TAG_OR_WORD.finditer(text) if match[1])


def standard(text: str) -> str:
    """Write `[ Noise ]` as `[noise]`."""
    return _OURS.sub(lambda match: f"[{match[1].lower()}]", text)
