"""Small PDFs with each piece of text exactly where a test wants it."""

from pathlib import Path

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

JAPANESE = "HeiseiMin-W3"
pdfmetrics.registerFont(UnicodeCIDFont(JAPANESE))


def write_pdf(path, pages, font="Helvetica", **options):
    """A page is a list of (x, y from the top, text) or (x, y, text, size), or a function that draws on the canvas."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    canvas = Canvas(str(path), pagesize=(600, 800), **options)
    for page in pages:
        for x, y, text, *size in [] if callable(page) else page:
            canvas.setFont(font, *size or [10])
            canvas.drawString(x, 800 - y, text)
        if callable(page):
            page(canvas)
        canvas.showPage()
    canvas.save()
    return path


def column(x, y, lines):
    return [(x, y + 12 * number, text) for number, text in enumerate(lines)]
