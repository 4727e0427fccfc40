"""What is kept and dropped from each format but PDF."""

import datetime
import json
import unicodedata

import docx
import openpyxl
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from support import ingest, public_data, synth, text_of, write


def test_public_documents_read_as_expected():
    def plain(text):
        return " ".join(unicodedata.normalize("NFKC", text).split())

    folder = public_data("documents")
    entries = ingest(folder)
    for name, expected in json.loads((folder / "expected.json").read_bytes()).items():
        text = plain(entries[name].get("text", ""))
        assert entries[name].get("skipped") == expected["refusal"], name
        assert all(plain(phrase) in text for phrase in expected["must_contain"]), name
        assert not any(plain(phrase) in text for phrase in expected["must_not_contain"]), name
        assert all(text.count(plain(phrase)) == 1 for phrase in expected["exactly_once"]), name


def test_markdown_and_mdx():
    source = """---
title: Pumps
secret: front matter
---
import Tabs from '@theme/Tabs';

# Pumps {#pumps}

See the **[service plan]({% page "/plan/" %})** or ask in {% channel "yard" %}.<!-- note -->
It costs ~~$5~~ $7 &amp; takes `{% raw %}` time.

<Tabs>

3. Drain it
   - slowly

</Tabs>

```js
import x from 'y';

# not a heading
```

| Part | Price |
|------|------:|
| Seal | $4 |
"""
    assert text_of("a.mdx", source).split("\n\n") == [
        "Pumps",
        "See the service plan or ask in yard. It costs $7 & takes {% raw %} time.",
        "3. Drain it\n  - slowly",
        "import x from 'y';",
        "# not a heading",
        "| Part | Price |\n| Seal | $4 |",
    ]


def test_text_between_two_rules_is_not_front_matter():
    assert (
        text_of("a.md", "---\n\nThe gate opens at nine.\n\n---\n\nIt shuts at five.")
        == "The gate opens at nine.\n\nIt shuts at five."
    )


def test_html_loses_its_furniture_and_keeps_its_content():
    page = """<html><head><title>Site</title><style>p {}</style></head><body class="has-sidebar">
    <header>Site name</header><nav>Home</nav><div class="cookie-banner">Accept?</div>
    <div class="with-sidebar"><article><header><h1>Fees</h1></header><h2 id="cookies">Cookies</h2>
    <p>A box holds 10<sup>2</sup> of them<br>and costs <b>$4</b>.<script>track()</script></p><p hidden>Draft</p>
    <table><tr><th>Size<th colspan=2>Price<tr><td rowspan=2>Big<td>$4<td>cash<tr><td>$5<td>card</table>
    </article></div><footer>Privacy</footer></body></html>"""
    assert text_of("a.html", page).split("\n\n") == [
        "Fees",
        "Cookies",
        "A box holds 10^2 of them\nand costs $4.",
        "| Size | Price | Price |\n| Big | $4 | cash |\n| Big | $5 | card |",
    ]


def test_restructured_text_keeps_sphinx_prose_and_includes_no_file():
    write("secret.txt", "SECRET")
    source = """Pumps
=====

Call :func:`~drain` first.

.. include:: secret.txt

.. csv-table::
   :file: secret.txt

.. deprecated:: 2.0
   Use the *valve*.

.. code-block:: python
   :linenos:

   drain(now=True)
"""
    assert text_of("a.rst", source).split("\n\n") == [
        "Pumps",
        "Call drain first.",
        "deprecated: 2.0",
        "Use the valve.",
        "drain(now=True)",
    ]


@pytest.mark.parametrize(
    "content",
    [
        'Part,Price\nSeal,"4,5"\nValve,007\n',
        "Part;Price\r\nSeal;4,5\r\n;\r\nValve;007\r\n\r\n",
        "Part\tPrice\t\nSeal\t4,5\t\n\nValve\t007\t",
        "sep=|\nPart|Price\nSeal|4,5\nValve|007",
        'Part, Price\nSeal, "4,5"\nValve, 007',
    ],
)
def test_csv_reads_the_same_however_it_was_saved(content):
    assert text_of("a.csv", content) == "| Part | Price |\n| Seal | 4,5 |\n| Valve | 007 |"


def test_a_title_above_a_table_is_not_its_header_and_an_open_quote_is_named():
    assert text_of("a.csv", "Prices, 2026\n\nPart;Price;Stock\nSeal;4;9\nValve;7;2").startswith(
        "Prices, 2026\n\n| Part | Price | Stock |"
    )
    assert "row 2" in ingest(write("b.csv", 'Part,Price\n"Seal,4\nValve,7'))["b.csv"]["message"]


def test_a_workbook_reads_as_its_sheets_show():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Fees"
    for row in [
        ["Harbour fees"],
        [],
        ["Quay", "Fee", "Rise", "From", "Code"],
        ["East", 1234.5, 0.075, datetime.date(2026, 3, 1), 42],
    ]:
        sheet.append(row)
    sheet.append([None, 0.1 + 0.2, "=B4*2", True, 7.0])
    sheet.merge_cells("A1:E1")
    sheet.merge_cells("A4:A5")
    for cell, pattern in {"B4": '"$"#,##0.00', "C4": "0.0%", "E4": "0000"}.items():
        sheet[cell].number_format = pattern
    hidden = book.create_sheet("Salaries")
    hidden["A1"], hidden.sheet_state = "SECRET", "hidden"
    book.save("a.xlsx")
    result = synth("ingest", "a.xlsx", "--json")
    assert result.json["text"].split("\n") == [
        *("Fees", "", "Harbour fees", ""),
        "| Quay | Fee | Rise | From | Code |",
        "| East | $1,234.50 | 7.5% | 2026-03-01 | 0042 |",
        "| East | 0.3 |  | TRUE | 7 |",
    ]
    assert "formulas with no saved value" in result.err


def test_slides_are_pages_with_their_notes():
    deck = pptx.Presentation()
    for title in ("Fees", "Hidden", "Hours"):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text = title
        slide.placeholders[1].text = f"First on {title}\nSecond"
        slide.notes_slide.notes_text_frame.text = f"Say more about {title}."
    deck.slides[1].element.set("show", "0")
    deck.save("a.pptx")
    entry = ingest("a.pptx")["a.pptx"]
    assert entry["text"].startswith("Fees\n\n- First on Fees\n- Second\n\nSay more about Fees.\n\nHours")
    assert [(chunk["page"], chunk["heading"]) for chunk in entry["chunks"]] == [(1, "Fees"), (3, "Hours")]


def test_a_word_document_reads_as_word_draws_it():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Running header"
    document.add_heading("Service", 1)
    for step in ("Drain it", "Dry it"):
        document.add_paragraph(step, style="List Number")
    table = document.add_table(3, 2)
    for (row, place), text in {(0, 0): "Quay", (0, 1): "Fee", (1, 0): "East", (1, 1): "$4"}.items():
        table.cell(row, place).text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    for cell, text in zip(table.cell(2, 1).add_table(1, 2).rows[0].cells, ("card", "$5"), strict=True):
        cell.text = text
    changes = (
        "<w:r><w:t xml:space='preserve'>It takes </w:t></w:r><w:del><w:r><w:delText>9</w:delText></w:r></w:del>"
        "<w:ins><w:r><w:t>4</w:t></w:r></w:ins><w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r>"
        "<w:sdt><w:sdtContent><w:hyperlink><w:r><w:t xml:space='preserve'> days.</w:t></w:r>"
        "</w:hyperlink></w:sdtContent></w:sdt>"
    )
    document.element.body.sectPr.addprevious(parse_xml(f"<w:p {nsdecls('w')}>{changes}</w:p>"))
    document.add_paragraph("Refill it", style="List Number")
    document.save("a.docx")
    entry = ingest("a.docx")["a.docx"]
    assert entry["text"].split("\n\n") == [
        "Service",
        "1. Drain it\n2. Dry it",
        "| Quay | Fee |\n| East | $4 |\n| East | (card, $5) |",
        "It takes 4 days.",
        "3. Refill it",
    ]
    assert entry["chunks"][0]["heading"] == "Service"


def test_a_header_of_two_rows_names_each_column_in_full():
    page = "<table><tr><th rowspan=2>Quay<th colspan=2>Fee<tr><th>Day<th>Night<tr><td>East<td>4<td>6</table>"
    assert text_of("a.html", page) == "| Quay | Fee: Day | Fee: Night |\n| East | 4 | 6 |"


def test_pasted_spaces_do_not_undo_markdown():
    assert text_of("a.md", "#\u00a0Fees\n\n*\u00a0A berth costs $4.") == "Fees\n\n- A berth costs $4."


def test_a_word_in_angle_brackets_does_not_swallow_the_page():
    assert text_of("a.md", "Name it <title>.md first.\n\nThen save it.") == "Name it <title>.md first.\n\nThen save it."


def test_a_folded_answer_is_kept():
    page = '<button aria-expanded="false" aria-controls="a">Is it free?</button><div id="a" hidden>It costs $4.</div>'
    assert text_of("a.html", page) == "Is it free?\n\nIt costs $4."


def test_a_sheet_with_hidden_cells_halves_and_a_stray_corner():
    book = openpyxl.Workbook()
    sheet = book.active
    for row in [["Quay", "Salary", "Rise"], ["East", "SECRET", 0.125], ["SECRET", 1, 2]]:
        sheet.append(row)
    sheet["C2"].number_format = sheet["XFD1048576"].number_format = "0%"
    sheet.column_dimensions["B"].hidden = sheet.row_dimensions[3].hidden = True
    book.save("a.xlsx")
    assert text_of("a.xlsx") == "Sheet\n\n| Quay | Rise |\n| East | 13% |"
