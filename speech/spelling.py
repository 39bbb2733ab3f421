"""One spelling for text as people type it, and the test of whether two sentences are the same."""

import hashlib
import re
import unicodedata

_APOSTROPHES = "\u2019\u02bc\u2018\u00b4`\u02bb\u02b9\u2032\ua78c"
_INVISIBLE = "\u00ad\u200b\u200e\u200f\u2060\ufeff"
_ON_ENTRY = str.maketrans(_APOSTROPHES, "'" * len(_APOSTROPHES), _INVISIBLE)
_ACCENTS = re.compile("[\u0300-\u036f']")
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff]+")


def tidy(text: str) -> str:
    """Return text as it is stored: NFC, one kind of apostrophe, one line, single spaces."""
    return _BLANKS.sub(" ", unicodedata.normalize("NFC", text.translate(_ON_ENTRY))).strip()


def bare(text: str) -> str:
    """Return the words in lower case, with no punctuation.

    An apostrophe inside a word is a letter (`tanta` is not `t'anta`); around one it is a quote.
    """
    kept = "".join(
        character if character == "'" or unicodedata.category(character)[0] in "LMN" else " "
        for character in tidy(text).casefold()
    )
    return " ".join(word for quoted in kept.split() if (word := quoted.strip("'")))


def folded(name: str) -> str:
    """Return a name as it is compared: with no case, accents or punctuation."""
    letters = _ACCENTS.sub("", unicodedata.normalize("NFKD", name.casefold()))
    return " ".join(re.findall(r"\w+", letters))


def sentence_key(text: str) -> str:
    """Return a digest that two sentences share when only case and punctuation tell them apart."""
    return hashlib.sha256(bare(text).encode()).hexdigest()
