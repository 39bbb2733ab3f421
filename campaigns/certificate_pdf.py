"""Certificates on A4, one to a page, with Quechua and Spanish side by side."""

import io
from collections.abc import Callable, Iterable
from itertools import cycle, groupby

import segno
from django.utils import timezone, translation
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from reportlab.lib.colors import HexColor
from reportlab.lib.pagesizes import A4, landscape
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from campaigns import certificate_texts as texts
from campaigns.lettering import ITALIC, UPRIGHT, fitted
from campaigns.models import Backer, Campaign, Certificate
from community import wording

WIDTH, HEIGHT = landscape(A4)
_MIDDLE, _MARGIN = WIDTH / 2, 62
_RED, _YELLOW, _GREEN, _BLUE = "#a51d2d", "#f6b826", "#17694c", "#1d3b6e"
_INK, _SOFT, _WOOL = "#271a14", "#5f4d42", "#fff6e3"
# A centre, a top, a width and a height.
Box = tuple[float, float, float, float]


def _write(
    page: Canvas, text: str, box: Box, size: float, colour: str = _INK, font: str = UPRIGHT
) -> None:
    x, top, width, height = box
    lines, size = fitted(text, font, size, width, height)
    page.setFont(font, size)
    page.setFillColor(HexColor(colour))
    first = top - (height - 1.15 * size * len(lines)) / 2 - 0.85 * size
    for number, line in enumerate(lines):
        page.drawCentredString(x, first - 1.15 * size * number, line)


def _picture(page: Canvas, backer: Backer, box: Box) -> None:
    x, top, width, height = box
    image = ImageReader(io.BytesIO(backer.png))
    page.drawImage(image, x - width / 2, top - height, width, height, "auto", True)


def _shape(page: Canvas, colour: str, *corners: tuple[float, float]) -> None:
    path = page.beginPath()
    path.moveTo(*corners[0])
    for corner in corners[1:]:
        path.lineTo(*corner)
    page.setFillColor(HexColor(colour))
    page.drawPath(path, stroke=0, fill=1)


def _diamond(page: Canvas, colour: str, x: float, y: float, size: float) -> None:
    _shape(page, colour, (x - 1.5 * size, y), (x, y + size), (x + 1.5 * size, y), (x, y - size))


def _band(page: Canvas, y: float) -> None:
    """A woven belt, as on the site."""
    left, right = 22, WIDTH - 22
    for colour, half in [(_BLUE, 13), (_YELLOW, 10.5), (_RED, 9.5)]:
        page.setFillColor(HexColor(colour))
        page.rect(left, y - half, right - left, 2 * half, stroke=0, fill=1)
    step = (right - left) / 25
    for number, colour in zip(range(25), cycle([_YELLOW, _WOOL])):
        x = left + (number + 0.5) * step
        _diamond(page, colour, x, y, 7.5)
        _diamond(page, _GREEN, x, y, 3.2)
        if number:
            _diamond(page, _WOOL, x - step / 2, y, 1.5)


def _spread(count: int, left: float, right: float, widest: float) -> Iterable[tuple[float, float]]:
    """Return the centre and the width of each of so many columns."""
    step = min((right - left) / (count or 1), widest)
    start = (left + right - step * count) / 2
    return [(start + (number + 0.5) * step, step - 16) for number in range(count)]


def _backers(page: Canvas, campaign: Campaign) -> None:
    partners, signatories = list(campaign.partners), list(campaign.signatories)
    columns = _spread(len(partners), _MARGIN, WIDTH - _MARGIN, 150)
    for partner, (x, width) in zip(partners, columns, strict=True):
        if partner.png:
            _picture(page, partner, (x, 534, width, 46))
        else:
            _write(page, partner.name, (x, 534, width, 46), 13, _SOFT)
    columns = _spread(len(signatories), 150, WIDTH - 150, 230)
    for signatory, (x, width) in zip(signatories, columns, strict=True):
        if signatory.png:
            _picture(page, signatory, (x, 166, width, 44))
        page.line(x - width / 2.3, 121, x + width / 2.3, 121)
        _write(page, signatory.name, (x, 118, width, 20), 13)
        _write(page, signatory.title, (x, 99, width, 22), 10.5, _SOFT)


def _columns(campaign: Campaign) -> Iterable[tuple[str, tuple[float, float]]]:
    codes = texts.languages(campaign)
    return zip(codes, _spread(len(codes), _MARGIN, WIDTH - _MARGIN, 520), strict=True)


def _frame(page: Canvas, campaign: Campaign) -> None:
    """Draw what all of a campaign's certificates share."""
    page.setStrokeColor(HexColor("#d99500"))
    page.rect(22.5, 35, WIDTH - 45, HEIGHT - 70)
    for y in (35, HEIGHT - 35):
        _band(page, y)
    page.setLineWidth(0.6)
    page.line(_MIDDLE - 260, 322, _MIDDLE + 260, 322)
    _diamond(page, _RED, _MIDDLE, 322, 4)
    page.setStrokeColor(HexColor(_SOFT))
    _backers(page, campaign)
    said = []
    for code, (x, width) in _columns(campaign):
        with translation.override(code):
            said.append(phrases := texts.phrases(campaign))
        _write(page, phrases[2], (x, 308, width - 24, 44), 16)
    titles, thanks, _bodies = (" · ".join(dict.fromkeys(each)) for each in zip(*said, strict=True))
    _write(page, titles, (_MIDDLE, 478, 700, 58), 46, _RED)
    _write(page, thanks, (_MIDDLE, 416, 700, 24), 18, _SOFT, ITALIC)
    _write(page, texts.dates(campaign), (_MIDDLE, 192, 500, 18), 13, _SOFT)
    notes = [_("Sample data")] if campaign.is_sample else []
    if texts.unreviewed(campaign):
        notes.append(_("A computer wrote this Quechua. It awaits a speaker's review."))
    _write(page, " · ".join(notes), (_MIDDLE, 64, 500, 11), 8, _SOFT)


def _code(page: Canvas, url: str, left: float, top: float, size: float) -> None:
    rows = segno.make(url, error="m", mask=2).matrix
    unit, path = size / len(rows), page.beginPath()
    for y, row in enumerate(rows, 1):
        x = 0
        for is_dark, run in groupby(row):
            length = len(list(run))
            if is_dark:
                path.rect(left + x * unit, top - y * unit, length * unit, unit)
            x += length
    page.setFillColor(HexColor("#000000"))
    page.drawPath(path, stroke=0, fill=1)
    page.linkURL(url, (left, top - size, left + size, top))


def _personal(page: Canvas, campaign: Campaign, certificate: Certificate, url: str) -> None:
    _write(page, certificate.name, (_MIDDLE, 390, WIDTH - 2 * _MARGIN - 30, 62), 42, _BLUE)
    for code, (x, width) in _columns(campaign):
        with translation.override(code):
            for number, line in enumerate(texts.achieved(certificate.goals)):
                _write(page, line, (x, 262 - 16 * number, width, 16), 13.5, _GREEN, ITALIC)
    _code(page, url, WIDTH - 122, 156, 74)
    _write(page, _("Scan to verify"), (WIDTH - 85, 76, 100, 12), 9.5, _SOFT)
    issued = date_format(timezone.localdate(certificate.issued_at, campaign.zone))
    for number, line in enumerate([campaign.language.name, issued, f"N.º {certificate.pk}"]):
        _write(page, line, (88, 122 - 14 * number, 110, 14), 10.5, _SOFT)


def render(
    campaign: Campaign, certificates: Iterable[Certificate], url_of: Callable[[Certificate], str]
) -> bytes:
    wording.apply_corrections()
    page = Canvas(file := io.BytesIO(), (WIDTH, HEIGHT), lang="es")
    page.setTitle(campaign.name)
    with translation.override("es"):
        page.beginForm("frame")
        _frame(page, campaign)
        page.endForm()
        for certificate in certificates:
            page.doForm("frame")
            _personal(page, campaign, certificate, url_of(certificate))
            page.showPage()
    page.save()
    return file.getvalue()
