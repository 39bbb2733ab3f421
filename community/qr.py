"""QR codes for printed pages."""

import segno
from django.utils.safestring import SafeString, mark_safe


def svg(url: str) -> SafeString:
    return mark_safe(segno.make(url, error="m").svg_inline(omitsize=True, light="#fff", title="QR"))
