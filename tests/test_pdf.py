import textwrap

import pypdf
import pytest
from pdfs import JAPANESE, column, write_pdf
from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.lib.utils import ImageReader
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table
from support import generate, ingest, saved, synth, text_of

from synth.ingest import limits
from synth.ingest.readers import parse

LEFT = (
    "The harbour office opens early so that crews can collect their permits "
    "before the tide turns and the boats leave the quay for the day."
)
RIGHT = (
    "Visitors who arrive after dark should moor on the east side and report to the office "
    "when it opens on the following morning at seven."
)


@pytest.mark.parametrize("stored", ["by column", "by line", "right first"])
def test_columns_are_read_down_however_the_file_stores_them(stored):
    left, right = column(50, 150, textwrap.wrap(LEFT, 40)), column(320, 150, textwrap.wrap(RIGHT, 40))
    body = {
        "by column": left + right,
        "by line": sorted(left + right, key=lambda line: line[1]),
        "right first": right + left,
    }
    write_pdf("a.pdf", [[(150, 100, "A title that runs across both of the columns", 16), *body[stored]]])
    assert text_of("a.pdf") == f"A title that runs across both of the columns\n\n{LEFT}\n\n{RIGHT}"


def test_a_table_stored_by_column_is_read_by_row_and_runs_on_over_pages_under_one_header():
    def page(first):
        names = ["Berth", *(f"B{n}" for n in range(first, first + 55))]
        fees = ["Fee", *(str(n * 7) for n in range(first, first + 55))]
        return column(50, 60, names) + column(200, 60, fees)

    write_pdf("a.pdf", [page(0), page(55), page(110)])
    assert text_of("a.pdf").split("\n") == ["| Berth | Fee |", *(f"| B{n} | {n * 7} |" for n in range(165))]


def test_cells_that_wrap_stay_in_their_rows():
    rows = [
        ["Case", "What to do"],
        ["Late boat", LEFT],
        ["Arrival after dark in any season", RIGHT],
        ["Storm", "Stay in port."],
    ]
    style = getSampleStyleSheet()["BodyText"]
    cells = [[Paragraph(cell, style) for cell in row] for row in rows]
    SimpleDocTemplate("a.pdf").build([Table(cells, [110, 250], style=[("VALIGN", (0, 0), (-1, -1), "TOP")])])
    assert text_of("a.pdf").split("\n") == [f"| {case} | {action} |" for case, action in rows]


def test_split_words_are_rejoined_and_real_hyphens_stay():
    lines = [
        "The long-term plan covers the inspec-",
        "tion of every berth and all the long-",
        "term moorings that are on the Anglo-",
        "French side of the harbour.",
    ]
    write_pdf("a.pdf", [column(50, 200, lines)])
    assert text_of("a.pdf") == (
        "The long-term plan covers the inspection of every berth and all the long-term moorings "
        "that are on the Anglo-French side of the harbour."
    )


def test_headers_and_footers_go_and_a_sentence_runs_on_over_the_page_break(standin):
    bodies = [
        "Every boat must carry a working",
        "radio and two flares.",
        "The fuel dock is staffed by the port crew until 6 pm.",
    ]
    write_pdf(
        "a.pdf",
        [
            [(50, 40, "Harbour handbook 2026"), (50, 300, body), (50, 770, f"Internal - page {n} of 3")]
            for n, body in enumerate(bodies, 1)
        ],
    )
    assert text_of("a.pdf") == f"{bodies[0]} {bodies[1]}\n\n{bodies[2]}"
    generate(standin, "a.pdf", 2, "--evolutions", "direct")
    assert {(golden["evidence"][0]["quote"][:5], golden["evidence"][0]["page"]) for golden in saved()} == {
        ("Every", 1),
        ("The f", 3),
    }


def test_headings_come_from_size_and_from_bookmarks():
    def page(canvas):
        for y, size, text in [
            (700, 18, "Harbour"),
            (660, 10, "Fees"),
            (648, 10, "A berth costs $30 a night for any boat."),
        ]:
            canvas.setFont("Helvetica", size)
            canvas.drawString(50, y, text)
        canvas.bookmarkPage("fees")
        canvas.addOutlineEntry("Fees", "fees")

    write_pdf("a.pdf", [page])
    assert [chunk["heading"] for chunk in ingest("a.pdf")["a.pdf"]["chunks"]] == ["Harbour > Fees"]


def test_japanese_lines_join_without_a_space():
    write_pdf("a.pdf", [column(50, 200, ["水槽は毎週月曜日に担当者が点", "検します。"])], font=JAPANESE)
    assert text_of("a.pdf") == "水槽は毎週月曜日に担当者が点検します。"


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_page_drawn_on_its_side_reads_the_same(angle):
    def page(canvas):
        canvas.translate(300, 400)
        canvas.rotate(angle)
        for number, line in enumerate(textwrap.wrap(LEFT, 40)):
            canvas.drawString(-100, -14 * number, line)

    write_pdf("a.pdf", [page])
    assert text_of("a.pdf") == LEFT


def test_passwords_and_scans():
    def scan(canvas):
        canvas.drawImage(ImageReader(Image.new("L", (20, 20))), 50, 50, 500, 700)

    text = [(50, 300, "The gate opens at nine.")]
    write_pdf("docs/owner.pdf", [text], encrypt=StandardEncryption("", "owner"))
    write_pdf("docs/user.pdf", [text], encrypt=StandardEncryption("user"))
    write_pdf("docs/scan.pdf", [scan])
    write_pdf("docs/mixed.pdf", [scan, [(50, 300, "The gate shuts at five.")], scan, []])
    for _ in range(2):  # the notice must survive the cache
        result = synth("ingest", "docs", "--json")
        assert [entry.get("text") or entry["skipped"] for entry in result.lines] == [
            "The gate shuts at five.",
            text[0][2],
            "no-text",
            "encrypted",
        ]
        assert "mixed.pdf: 2 of 4 pages hold only images" in result.err


def test_too_many_pages_are_refused():
    writer = pypdf.PdfWriter()
    for _ in range(limits.PAGES + 1):
        writer.add_blank_page(10, 10)
    writer.write("a.pdf")
    with open("a.pdf", "rb") as file:
        assert parse("pdf", file.read(), "a.pdf").skipped == "too-large"


def test_lines_stretched_to_fill_a_column_are_not_a_table():
    lines = [["oxygen", "cannot", "stay", "free"], ["without", "being", "made", "anew"], ["within", "green", "plants"]]

    def page(canvas):
        for number, line in enumerate(lines):
            gap = (200 - sum(map(canvas.stringWidth, line))) / (len(line) - 1)
            for place, word in enumerate(line):
                canvas.drawString(
                    50 + sum(map(canvas.stringWidth, line[:place])) + gap * place, 500 - 14 * number, word
                )

    write_pdf("a.pdf", [page])
    assert text_of("a.pdf") == " ".join(word for line in lines for word in line)
