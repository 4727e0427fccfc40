"""The review page, in a real browser."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from reviewing import FILE, held, make, reviewing, standings
from support import synth, write

from synth import ConversationalGolden, Golden
from synth.dataset.files import save_goldens

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script><b>&amp;</b>'


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not program:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    context, faults = browser.new_context(), []

    def open_page(server):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url.startswith(server.origin) or faults.append(request.url))
        page.goto(server.url)
        expect(page.locator("article")).to_be_visible()
        return page

    yield open_page
    context.close()
    assert faults == []


def shows(page, question):
    expect(page.locator(".question")).to_have_text(question)


def test_a_review_by_keyboard_alone_survives_a_killed_server(visit):
    make(count=7)
    with reviewing() as server:
        page = visit(server)
        keys = page.keyboard
        keys.type("arA rare reason\naau")
        shows(page, "Question 3?")
        keys.press("e")
        expect(page.locator("#editor")).to_be_visible()
        keys.type(" And more.")
        keys.press("Control+Enter")
        shows(page, "Question 4?")
        keys.type("jr")
        keys.press("ArrowDown")
        keys.press("Enter")
        shows(page, "Question 6?")
        keys.type("nBy hand?")
        keys.press("Tab")
        keys.type("Yes.")
        keys.press("Control+Enter")
        shows(page, "By hand?")
        expect(page.locator("#done")).to_have_text("6 of 8 reviewed")
        server.process.kill()
        server.process.wait()
        keys.type("r\n")
        expect(page.locator("#offline")).to_be_visible()
    assert [(golden.standing, golden.answer, golden.review.note) for golden in held().values()] == [
        ("approved", "Answer 0.", None),
        ("rejected", "Answer 1.", "A rare reason"),
        ("approved", "Answer 2.", None),
        ("approved", "Answer 3. And more.", None),
        ("pending", "Answer 4.", None),
        ("rejected", "Answer 5.", "Wrong answer"),
        ("pending", "Answer 6.", None),
        ("approved", "Yes.", None),
    ]


def test_markup_shows_as_text_and_evidence_is_marked_in_any_script(visit):
    evidence = {"source": MARKUP, "quote": MARKUP, "heading": MARKUP, "page": 3}
    fields = {
        "lineage": [MARKUP + "?"],
        "evolutions": [MARKUP],
        "review": {"by": MARKUP, "note": MARKUP},
        MARKUP: MARKUP,
    }
    arabic = "تُعاد الوديعة خلال ١٤ يومًا."
    goldens = [
        Golden(
            id=MARKUP, input=MARKUP, expected_output=MARKUP, context=[f"🙂 {MARKUP} x"], evidence=[evidence], **fields
        ),
        Golden(input="متى تُعاد الوديعة؟", context=[f"نعم. {arabic}"], evidence=[{"source": "a", "quote": arabic}]),
        ConversationalGolden(scenario="A talk.", user_description=MARKUP, turns=[{"role": "user", "content": MARKUP}]),
    ]
    save_goldens(Path(FILE), goldens)
    with reviewing() as server:
        page = visit(server)
        for selector in (".question", ".answer", "mark", ".note", ".place .file", ".row .text >> nth=0"):
            expect(page.locator(selector)).to_have_text(MARKUP)
        expect(page.locator(".place")).to_contain_text("page 3")
        assert page.locator("main img, main script, main b, nav img").count() == 0
        page.keyboard.press("j")
        expect(page.locator("mark")).to_have_text(arabic)
        expect(page.locator(".question")).to_have_css("direction", "rtl")
        page.keyboard.press("j")
        expect(page.locator(".turn p")).to_have_text(MARKUP)
        assert page.title() == f"{FILE} · Synth review"


def test_search_bulk_and_undo(visit):
    make(count=300)
    with reviewing() as server:
        page = visit(server)
        page.keyboard.type("/g29\n*a")
        expect(page.locator("#done")).to_have_text("11 of 300 reviewed")
        page.reload()
        expect(page.locator("#shown")).to_have_text("289 goldens")
        page.keyboard.press("u")
        expect(page.locator("#done")).to_have_text("0 of 300 reviewed")


def test_two_tabs_never_act_on_what_they_have_not_seen(visit):
    make()
    with reviewing() as server:
        one, other = visit(server), visit(server)
        for page, more in ((one, " One."), (other, " Other.")):
            page.keyboard.press("e")
            page.locator("#editor [name=answer]").press_sequentially(more)
        one.keyboard.press("Control+Shift+Enter")
        expect(one.locator(".answer")).to_have_text("Answer 0. One.")
        other.keyboard.press("Control+Shift+Enter")
        expect(other.locator("#editor .error")).to_contain_text("Answer 0. One.")
        other.keyboard.press("Control+Shift+Enter")
        expect(other.locator(".answer")).to_have_text("Answer 0. Other.")
        one.keyboard.press("a")
        expect(one.locator(".answer")).to_have_text("Answer 0. Other.")
        assert standings()[0] == "pending"
        one.keyboard.press("a")
        expect(other.locator("#done")).to_have_text("1 of 4 reviewed")


def test_a_changed_source_is_shown_with_its_difference_and_passed_over_in_bulk(visit):
    quote = "Deposits are returned within 14 days."
    make(count=1, context=[quote], evidence=[{"source": "terms.txt", "quote": quote}])
    write("docs/terms.txt", quote.replace("14", "30"))
    with reviewing(FILE, "--docs", "docs") as server:
        expect(visit(server).locator("ins")).to_have_text("30")
    synth("check", FILE, "--docs", "docs", "--update")
    with reviewing() as server:
        page = visit(server)
        expect(page.locator("del")).to_have_text("14")
        page.keyboard.type("*a")
        expect(page.locator("#toast")).to_contain_text("Passed over 1")
        page.keyboard.press("a")
        expect(page.locator(".empty h2")).to_have_text("All reviewed")
    assert "30 days" in held()["g0"].evidence[0].quote
