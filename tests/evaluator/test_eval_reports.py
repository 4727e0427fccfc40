"""The terminal summary, JUnit XML, Markdown and the page, drawn from a run file."""

from pathlib import Path
from xml.etree import ElementTree

import pytest
from example_run import example_run
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from playwright.sync_api import expect
from synth_eval.record.rows import Attempt, Repeats
from synth_eval.record.run_file import Result, Row, build_run, load_run
from synth_eval.reports import REPORTS, junit, markdown, write_reports
from synth_eval.reports.terminal import print_run
from synth_eval.results import Finding, Verdict
from test_review_page import MARKUP, browser  # noqa: F401

from synth.model.golden import Evidence
from synth.model.interaction import ToolCall, Turn
from synth.model.run import Usage

HOSTILE = f"</script><!--{MARKUP} \x1b[2J\x00 `` @team #1 \\| ![](http://x.test/a) ]]> www.x.test\n# no \udc80"


def run_saying(text, count=1):
    """Outside text in every place that can hold it."""
    repeats = Repeats([0, None], [Verdict.FAILED, Verdict.ERRORED], 0, False)
    result = Result(
        text, Verdict.FAILED, 0, text, 0.5, text, [Finding(text, text, text, 0)], {text: [text]}, repeats=repeats
    )
    fields = {
        **dict.fromkeys(["id", "input", "actual_output", "expected_output", "document"], text),
        "retrieval_context": [text],
        "evidence": [Evidence(source=text, quote=text)],
        "turns": [Turn(role="assistant", content=text)],
        "tools_called": [ToolCall(name=text)],
        "evolutions": [text],
        "repeats": [Attempt(Verdict.FAILED, text)] * 2,
    }
    rows = [Row(verdict=Verdict.FAILED, metrics=[result], **fields)] * count
    return build_run([*rows, *example_run(1).rows], Usage(), identifier=text, hyperparameters={text: text})


@given(st.text(st.sampled_from("`\\|<>&*_[]()!#@~ \n\ta\x00\ufffe:/") | st.characters()))
@example(HOSTILE)
def test_outside_text_stays_text_in_xml_and_markdown(text):
    run = run_saying(text, 5)
    assert len(ElementTree.fromstring(junit.render(run).encode()).findall("*/testcase/failure")) == 5
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown.render(run))
    inline = [child for token in tokens for child in token.children or ()]
    assert {each.type for each in inline} <= {"text", "code_inline", "strong_open", "strong_close"}
    assert all(each.content.startswith(("<details>", "</details>")) for each in tokens if each.type == "html_block")
    assert sum(token.type == "heading_open" for token in tokens) == 7
    assert not any(bait in each.content for each in inline if each.type == "text" for bait in ("@t", "#1", "://"))


def test_markdown_fits_a_comment_and_counts_what_it_leaves_out():
    text = markdown.render(run_saying("ภาษาไทย" * 5000, 200))
    assert len(text.encode()) < 65_536
    assert text.startswith("## ❌ Failed")
    assert f"And {200 - text.count('#### ')} more" in text


def test_junit_counts_each_verdict_and_never_hides_a_failed_gate():
    run = example_run()
    totals = ElementTree.fromstring(junit.render(run).encode()).attrib
    assert [int(totals[key]) for key in ("tests", "failures", "errors")] == [120, run.summary.failed, 2]
    empty = ElementTree.fromstring(junit.render(build_run([], Usage())).encode())
    assert empty.find("*/testcase/failure").get("message") == "Nothing was scored."


def test_the_summary_fits_80_columns_and_obeys_no_escape(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    print_run(example_run())
    figures, _, totals = capsys.readouterr().out.partition("Hint: ")
    assert max(map(len, filter(str.isascii, figures.splitlines()))) <= 80
    assert [figures.count(f"{label} ") for label in ("   input", "  output", "at fault")] == [5, 5, 5]
    assert all(words in figures for words in ("And 15 more cases", "nothing of a waiver", "workshop/depots.md"))
    assert "At fault: the answer in 10, retrieval in 8." in totals
    print_run(run_saying(HOSTILE), "all")
    assert "\x1b" not in capsys.readouterr().out


def test_a_saved_run_gives_the_same_reports():
    run = example_run()
    Path("run.json").write_bytes(b"".join(run.encoded()))
    for folder, each in [("first", run), ("second", load_run(Path("run.json")))]:
        write_reports(each, {name: Path(folder, name) for name in REPORTS}, print)
    assert all(Path("first", name).read_bytes() == Path("second", name).read_bytes() for name in REPORTS)


@pytest.fixture
def show(browser):  # noqa: F811
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.endswith("report.html") or faults.append(request.url))

    def open_page(run):
        write_reports(run, {"html": "report.html"}, print)
        page.goto(Path("report.html").absolute().as_uri())
        return page

    yield open_page
    page.close()
    assert faults == []


def test_the_page_filters_searches_and_explains(show):
    run = example_run(250)
    page = show(run)
    rows, shown = page.locator(".row"), page.locator("#shown")
    expect(rows).to_have_count(100)
    page.click("#more")
    expect(rows).to_have_count(200)
    page.click(".chips .failed")
    expect(rows).to_have_count(run.summary.failed)
    page.click("button[data-value=evidence_recall]")
    expect(rows).to_have_count(run.summary.metrics[2].failed)
    page.click("[type=reset]")
    expect(shown).to_have_text("250 of 250 rows")
    page.keyboard.type("/WAIVER")
    page.select_option("[name=document]", "riders/help-ar.md")
    rows.first.locator("summary").click()
    expect(page.locator(".result.failed .finding").last).to_contain_text("unsupportedA manager can waive")
    expect(page.locator("mark")).to_have_text("يفتح مكتب المساعدة في الساعة 8 صباحًا.")
    expect(page.locator(".body .text").first).to_have_css("direction", "rtl")
    page.click("#theme")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 22, 26)")


def test_the_page_shows_markup_as_text_and_an_empty_run_as_empty(show):
    page = show(run_saying(HOSTILE, 5))
    page.locator(".row summary").first.click()
    expect(page.locator(".body")).to_contain_text(MARKUP)
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    assert MARKUP in page.title()
    expect(show(build_run([], Usage())).locator("#rows")).to_have_text("The run has no rows.")
