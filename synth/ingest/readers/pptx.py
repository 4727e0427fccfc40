"""PowerPoint decks: each slide as a page under its title, then its speaker notes."""

from collections.abc import Iterable, Iterator
from typing import Any

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape

from synth.ingest.builder import Builder
from synth.ingest.readers.office import open_package

_FURNITURE = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.HEADER, PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE)


def read(data: bytes, out: Builder) -> None:
    for slide in pptx.Presentation(open_package(data)).slides:
        out.new_page()
        if slide.element.get("show") in ("0", "false"):
            continue
        title = slide.shapes.title
        if title is not None and title.text.strip():
            out.heading(title.text, 1)
        else:
            out.untitled_section()
        for shape in _in_reading_order(slide.shapes):
            if shape != title and not (shape.is_placeholder and shape.placeholder_format.type in _FURNITURE):
                _write(shape, out)
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None:
            out.paragraph(notes.text)


def _in_reading_order(shapes: Iterable[Any]) -> Iterator[Any]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        yield from _in_reading_order(shape.shapes) if isinstance(shape, GroupShape) else [shape]


def _write(shape: Any, out: Builder) -> None:
    if shape.has_text_frame:
        paragraphs = [paragraph for paragraph in shape.text_frame.paragraphs if paragraph.text.strip()]
        for paragraph in paragraphs:
            if shape.is_placeholder and len(paragraphs) > 1:
                out.item(paragraph.text, depth=paragraph.level)
            else:
                out.paragraph(paragraph.text)
    elif getattr(shape, "has_table", False):
        out.table(_grid(shape.table))
    elif getattr(shape, "has_chart", False):
        _write_chart(shape.chart, out)


def _grid(table: Any) -> list[list[str]]:
    grid = [[cell.text for cell in row.cells] for row in table.rows]
    for top, row in enumerate(table.rows):
        for left, cell in enumerate(row.cells):
            if cell.is_merge_origin:
                for spanned in grid[top : top + cell.span_height]:
                    spanned[left : left + cell.span_width] = [cell.text] * cell.span_width
    return grid


def _write_chart(chart: Any, out: Builder) -> None:
    if chart.has_title:
        out.paragraph(chart.chart_title.text_frame.text)
    try:
        for plot in chart.plots:
            rows = [
                [one.name, *("" if value is None else f"{value:.15g}" for value in one.values)] for one in plot.series
            ]
            out.table([["", *map(str, plot.categories)], *rows])
    except (ValueError, NotImplementedError):
        out.notices.append("a chart of a kind that cannot be read is left out")
