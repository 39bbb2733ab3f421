"""The certificate's typeface, and text fitted to a space with it."""

from functools import cache
from pathlib import Path

from django.utils.translation import gettext as _
from reportlab.lib.utils import simpleSplit
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from community.refusals import RefusedError

UPRIGHT, ITALIC = "EBGaramond12-Regular", "EBGaramond12-Italic"


@cache
def typeface(name: str) -> TTFont:
    font = TTFont(name, str(Path(__file__).with_name("fonts") / f"{name}.ttf"))
    pdfmetrics.registerFont(font)
    return font


def unprintable(text: str) -> str:
    """Return a message if the text would have holes on a certificate."""
    known = typeface(UPRIGHT).face.charToGlyph
    missing = " ".join(dict.fromkeys(each for each in text if ord(each) not in known))
    message = _("A certificate cannot show these characters: %(letters)s")
    return message % {"letters": missing} if missing else ""


def require_printable(text: str) -> None:
    if problem := unprintable(text):
        raise RefusedError(problem, "unprintable")


def fitted(
    text: str, font: str, size: float, width: float, height: float
) -> tuple[list[str], float]:
    """Return lines of even length, and the largest size up to `size` at which they fit."""
    face = typeface(font)
    while True:
        lines = simpleSplit(text, font, size, width)
        widest = max((face.stringWidth(line, size) for line in lines), default=0)
        if widest <= width and len(lines) * size * 1.15 <= height:
            break
        size *= 0.96
    while len(lines) > 1 and width > widest / 2:
        if len(narrower := simpleSplit(text, font, size, width := width * 0.97)) > len(lines):
            break
        lines = narrower
    return lines, size
