"""Which goldens the documents still back."""

import json
import runpy
import shutil
import textwrap
from pathlib import Path

import jsonschema
import pytest
from reviewing import FILE, held, review, standings
from support import ROOT, SAMPLE_DOCS, generate, ingest, public_data, synth, write

from synth import ContextConstructionConfig, ConversationalGolden, EvaluationDataset, Golden
from synth.dataset.files import save_goldens
from synth.dataset.staleness.checker import Checker
from synth.dataset.staleness.finding import state_of
from synth.dataset.staleness.layout import bare
from synth.dataset.staleness.library import Library, Source
from synth.dataset.staleness.update import updated
from synth.dataset.verdicts import judged
from synth.ingest.readers import parse

QUOTE = "Deposits are returned within 14 days."
PARAGRAPH = f"We hold a deposit for each bike. {QUOTE} They go back to the card that paid."
OTHER = "Helmets are lent free of charge at every depot."
TERMS = f"# Terms\n\n{PARAGRAPH}\n\n{OTHER}\n"


def cite(files, source, quote, context, shape=Golden):
    for name, text in files.items():
        write(f"docs/{name}", text)
    start = ingest("docs")[source]["text"].index(quote)
    evidence = {"source": source, "quote": quote, "start": start, "end": start + len(quote)}
    return shape(
        **{shape.QUESTION: "When?", shape.ANSWER: "In 14 days."},
        id="g",
        context=[context],
        source_file=source,
        evidence=[evidence],
        quality={"generator": "a model"},
    )


def check(*args, docs="docs"):
    result = synth("check", FILE, "--docs", docs, "--json", *args)
    return result.code, [row["state"] for row in result.json["goldens"]]


@pytest.fixture
def terms():
    save_goldens(Path(FILE), [cite({"terms.md": TERMS}, "terms.md", QUOTE, f"Terms\n\n{PARAGRAPH}\n\n{OTHER}")])
    review(approve=["g"])


def test_each_kind_of_edit_gets_its_state():
    row, item = "| Day pass | 9 € |", "2. Lock the wheel to the rack."
    table, steps = (
        f"Prices\n\n| Plan | Price |\n| Hour | 2 € |\n{row}",
        f"1. Park it.\n{item}\n3. End the ride in the app.",
    )
    page = f"{PARAGRAPH}\n\n{OTHER}"
    plans = "- Basic\n- It costs 9 € a day.\n- Plus\n- It costs 9 € a day."
    chinese = "押金将在十四天内退还。退款会原路返回到支付的银行卡。"
    cases = [
        ("fresh", page, QUOTE, page.replace("free", "gladly free")),
        ("moved", page, QUOTE, f"{OTHER}\n\n{PARAGRAPH}"),
        ("moved", page, QUOTE, textwrap.fill(PARAGRAPH, 30)),
        ("moved", page, QUOTE, f"{PARAGRAPH}\n{OTHER}".replace(" are ", "  are ")),
        ("moved", chinese, chinese[:11], f"{chinese[:5]}\n{chinese[5:]}"),
        ("moved", steps, item, steps.replace("2. ", "2. Ring the bell.\n3. ")),
        ("fresh", table, row, f"{table}\n| Week | 30 € |"),
        ("moved", table, row, table.replace(row, f"| Night pass | 9 € |\n{row}")),
        ("moved", steps, item, steps.replace("3.", "5.").replace("2.", "2. Lock the seat to the rack.\n3. Ring.\n4.")),
        ("changed", plans, "- It costs 9 € a day.", plans.replace("9", "12", 1)),
        ("changed", table, row, table.replace("Price", "Fines")),
        ("changed", table, row, table.replace("9", "19")),
        ("changed", page, QUOTE, page.replace("14", "30")),
        ("changed", page, QUOTE, page.replace("14", "1 4")),
        ("changed", page, QUOTE, page.replace("are returned", "are not returned")),
        ("changed", page, QUOTE, page.replace("card", "account")),
        ("changed", page, QUOTE, page.replace("paid.", "paid. Students are the exception.")),
        ("changed", page, QUOTE, f"Until last year this held. {page}"),
        ("changed", page, QUOTE, f"{page.replace('14', '30')}\n\nAs it used to be:\n\n{PARAGRAPH}"),
        ("changed", "The late fee is 14", "The late fee is 14", "The late fee is 140"),
        ("missing", page, QUOTE, page.replace(QUOTE, "")),
        ("missing", page, QUOTE, OTHER),
        ("changed", page, QUOTE, "A bike waits here.\n\n" * 300 + page.replace("14", "30")),
        ("changed", chinese * 30, chinese[:11], "不是" + chinese * 30),
        ("moved", PARAGRAPH, QUOTE, f"{OTHER * 30} {PARAGRAPH} {OTHER}"),
    ]
    assert [state_after(*case[1:]) for case in cases] == [case[0] for case in cases]


def state_after(old, quote, new):
    evidence = {"source": "a.txt", "quote": quote, "start": old.index(quote)}
    golden = Golden(input="?", context=[old], evidence=[evidence], quality={"generator": "a model"})
    library = Library([Source(parse("text", new.encode(), "a.txt"))])
    return state_of(Checker(library, [golden], ContextConstructionConfig()).findings(golden))


@pytest.mark.parametrize("chunking", [(), ("--chunk-size", 24), ("--chunk-size", 64, "--chunk-overlap", 16)])
def test_generated_goldens_are_fresh_in_every_format_and_follow_a_renamed_folder(standin, chunking):
    shutil.copytree(SAMPLE_DOCS, "docs")
    generate(standin, "docs", 30, "--evolutions", "direct=3,multi-context=1", *chunking)
    review(approve=held())
    before = Path(FILE).read_bytes()
    assert check("--update") == (0, ["fresh"] * 30)
    assert Path(FILE).read_bytes() == before
    for folder in list(Path("docs").iterdir()):
        folder.rename(f"docs/new-{folder.name}")
    assert check("--update", *chunking) == (0, ["moved"] * 30)
    assert check() == (0, ["fresh"] * 30)
    assert standings() == ["approved"] * 30
    assert all(source.startswith("new-") for golden in held().values() for source in golden.sources)


def test_a_change_is_shown_and_only_update_records_it_and_a_revert_brings_the_approval_back(terms):
    approved = Path(FILE).read_bytes()
    write("docs/terms.md", TERMS.replace("14", "30"))
    result = synth("check", FILE, "--docs", "docs")
    assert result.code == 1
    assert all(words in " ".join(result.out.split()) for words in ("changed: g", "14 days. They", "30 days. They"))
    assert Path(FILE).read_bytes() == approved
    report = synth("check", FILE, "--docs", "docs", "--update", "--json").json
    jsonschema.validate(report, json.loads((ROOT / "schemas" / "check-report.schema.json").read_bytes()))
    assert (standings(), len(EvaluationDataset.load(FILE))) == (["stale"], 0)
    write("docs/terms.md", TERMS)
    assert check("--update") == (0, ["fresh"])
    assert Path(FILE).read_bytes() == approved


def test_approving_a_stale_golden_accepts_the_new_wording(terms):
    Path("docs/terms.md").unlink()
    write("docs/2027/rules.md", TERMS.replace("within 14 days", "within 14 days at most"))
    assert check("--update") == (1, ["changed"])
    review(approve=["g"])
    golden = held()["g"]
    assert (golden.approved, golden.source_file) == (True, "2027/rules.md")
    assert golden.evidence[0].quote == "Deposits are returned within 14 days at most."
    assert "at most" in golden.context[0]
    assert check() == (0, ["fresh"])


def test_a_golden_whose_evidence_is_gone_can_only_be_rejected_and_then_fails_nothing(terms):
    Path("docs/terms.md").unlink()
    assert check("--update") == (1, ["missing"])
    synth("review", FILE, "--approve", "g").assert_error(2, "no longer in the documents")
    review(reject=["g"])
    assert check("--update") == (0, ["missing"])
    assert standings() == ["rejected"]


def test_update_refreshes_a_context_whose_other_paragraph_was_edited(terms):
    write("docs/terms.md", TERMS.replace("free of charge", "for 2 €"))
    assert check("--update") == (0, ["fresh"])
    assert (standings(), "for 2 €" in held()["g"].context[0]) == (["approved"], True)


@pytest.mark.parametrize("in_one_file", [False, True])
@pytest.mark.parametrize("edit", [("14", "30"), (QUOTE, "")])
def test_an_edit_is_not_hidden_by_look_alikes_in_other_files_or_sections(in_one_file, edit):
    def write_terms(**paragraphs):
        files = {}
        for town, paragraph in paragraphs.items():
            name = "all.md" if in_one_file else f"{town}.md"
            files[name] = f"{files.get(name, '')}# {town}\n\n{paragraph}\n\n"
        for name, text in files.items():
            write(f"docs/{name}", text)
        return list(files)

    longer = PARAGRAPH.replace("14", "30")
    names = write_terms(Bath=PARAGRAPH, Leeds=PARAGRAPH, York=longer)
    bath = cite({}, names[0], QUOTE, f"Bath\n\n{PARAGRAPH}")
    york = cite({}, names[-1], QUOTE.replace("14", "30"), f"York\n\n{longer}")
    bath.evidence[0].heading, york.evidence[0].heading, york.id = "Bath", "York", "york"
    save_goldens(Path(FILE), [bath, york])
    write_terms(Bath=PARAGRAPH.replace(*edit), Leeds=PARAGRAPH, York=longer)
    code, states = check()
    assert (code, states[0], states[1] in ("fresh", "moved")) == (1, "changed" if edit[1] else "missing", True)


@pytest.mark.parametrize(
    ("old", "new", "state"),
    [
        ("## 2. Students", "## 2. Visitors", "changed"),
        ("## 2. Students", "## 2. Students (until 2020)", "changed"),
        ("## 2. Students\n\n", "", "changed"),
        ("# Bath terms", "# York terms", "changed"),
        ("# Bath terms", "# Bath rules", "fresh"),
        ("## 2. Students", "## 3.1 STUDENTS:", "moved"),
        (f"{PARAGRAPH}\n\n## Helmets", f"## Helmets\n\n{PARAGRAPH}", "moved"),
        (PARAGRAPH, f"Bring your card.\n\n### Deposits\n\n{PARAGRAPH}", "moved"),
    ],
)
def test_an_edited_heading_changes_the_evidence_under_it(old, new, state):
    text = f"# Bath terms\n\nWelcome.\n\n## 2. Students\n\n{PARAGRAPH}\n\n## Helmets\n\n{OTHER}\n"
    before, after = (Source(parse("markdown", each.encode(), "a.md")) for each in (text, text.replace(old, new)))
    evidence = before.evidence(next(before.find(bare(QUOTE))))
    golden = Golden(input="When, in Bath?", context=[f"2. Students\n\n{PARAGRAPH}"], evidence=[evidence])
    checker = Checker(Library([after]), [golden], config := ContextConstructionConfig())
    assert state_of(findings := checker.findings(golden)) == state
    assert state_of(checker.findings(judged(updated(golden, findings, config), "approved", "me"))) == "fresh"


def test_generate_replaces_stale_goldens(standin, docs):
    generate(standin, docs, 6, "--evolutions", "direct")
    evidence = next(iter(held().values())).evidence[0]
    write(file := docs / evidence.source, file.read_text().replace(evidence.quote, f"{evidence.quote[:-1]}, we hope."))
    stale = check("--update")[1].count("changed")
    assert stale == standings().count("stale") > 0
    assert generate(standin, docs, 6, "--evolutions", "direct").json["added"] == stale


def test_conversations_given_chunks_and_goldens_without_evidence_or_id_are_checked():
    talk = cite({"terms.md": TERMS}, "terms.md", QUOTE, PARAGRAPH, ConversationalGolden)
    from_chunk = Golden(input="Free?", context=[OTHER], evidence=[{"source": "c-7", "quote": OTHER}])
    save_goldens(Path(FILE), [talk, from_chunk, Golden(input="By hand?", context=["Anything."])])
    write("chunks.jsonl", json.dumps({"id": "c-7", "text": OTHER}))
    assert check("--chunks", "chunks.jsonl") == (0, ["fresh", "fresh", "untracked"])


def test_a_source_never_leads_outside_the_folder():
    outside = write("secret.txt", QUOTE).resolve()
    write("docs/other.txt", OTHER)
    Path("docs/link.txt").symlink_to(outside)
    sources = ["../secret.txt", str(outside), "link.txt"]
    save_goldens(Path(FILE), [Golden(input=name, evidence=[{"source": name, "quote": QUOTE}]) for name in sources])
    assert check() == (1, ["missing"] * 3)


def test_wrong_usage_is_one_line(terms):
    synth("check", FILE).assert_error(2, "--docs")
    synth("check", FILE, "--docs", "nowhere", "--update").assert_error(2, "nowhere does not exist")
    synth("check", "other.jsonl", "--docs", "docs").assert_error(2, "other.jsonl does not exist")


@pytest.mark.parametrize("corpus", ["sample", "handbook"])
def test_seeded_edits_are_caught_and_moves_are_not_flagged(corpus):
    folder = SAMPLE_DOCS if corpus == "sample" else public_data("corpus/handbook")
    counts, wrong = runpy.run_path(ROOT / "benchmarks" / "staleness.py")["measure"](folder, 200)
    assert all(count["checked"] >= 20 for count in counts.values())
    assert wrong == []
