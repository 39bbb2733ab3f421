"""A certificate as a reader and a phone's camera see it."""

import io

import pypdfium2
import zxingcpp
from PIL import Image, ImageDraw


def pages(content):
    """Return each page's text and the address in its QR code."""
    return [
        (
            " ".join(page.get_textpage().get_text_range().split()),
            zxingcpp.read_barcode(page.render(scale=2).to_pil()).text,
        )
        for page in pypdfium2.PdfDocument(content)
    ]


def logo():
    picture = Image.new("RGBA", (400, 200))
    ImageDraw.Draw(picture).regular_polygon((200, 100, 95), 8, fill="#17694c")
    picture.save(file := io.BytesIO(), "PNG")
    return file.getvalue()
