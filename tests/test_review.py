"""Review by command, by sheet, and through the page's server."""

import csv
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jsonschema
import openpyxl
import pytest
from reviewing import FILE, as_a_git_user, held, make, review, reviewing, standings
from support import ROOT, generate, saved, start, synth, wait_until, write

from synth import ConversationalGolden, EvaluationDataset, Golden, InputError
from synth.dataset.files import load_goldens, save_goldens
from synth.dataset.verdicts import edited, judged
from synth.dataset.working_file import WorkingFile


@pytest.fixture(autouse=True)
def git_user(clean_room, monkeypatch, tmp_path):
    as_a_git_user(monkeypatch, tmp_path)


def test_verdicts_by_command_are_signed_and_touch_no_other_line():
    make(count=2)
    by_hand = b'{ "Input": "Mine?",  "mine": [1.50] }\r\n'
    write(FILE, Path(FILE).read_bytes() + by_hand)
    synth("review", FILE, "--approve", "g0", "--reject", "nope").assert_error(2, "nope")
    synth("review", FILE, "--approve", "g0", "--reject", "g0").assert_error(2, "both")
    assert standings() == ["pending"] * 3
    synth("review", FILE, "--approve", "g0", "--reject", "g1", "--note", "Why not")
    first, second, _ = saved()
    assert (first["review"]["by"], second["review"]["note"]) == ("Zoë Tester", "Why not")
    assert (standings(), Path(FILE).read_bytes().endswith(by_hand)) == (["approved", "rejected", "pending"], True)


def test_two_goldens_with_one_id_are_named():
    write(FILE, '{"id": "a", "input": "x"}\n{"id": "a", "input": "y"}\n')
    synth("review", FILE, "--no-browser").assert_error(2, "line 2", "'a'", "line 1")


def edit_sheet(path, edits, more=()):
    """`edits` gives new cells by row and column. The rows come back in reverse, as after sorting."""
    if path.endswith("xlsx"):
        book = openpyxl.load_workbook(path)
        header, *rows = ([cell or "" for cell in row] for row in book.active.values)
    else:
        with open(path, encoding="utf-8-sig", newline="") as file:
            header, *rows = csv.reader(file)
    rows = [dict(zip(header, row, strict=True)) | edits.get(at, {}) for at, row in enumerate(rows)]
    table = [header, *([row.get(name, "") for name in header] for row in [*reversed(rows), *more])]
    if path.endswith("xlsx"):
        book = openpyxl.Workbook()
        for row in table:
            book.active.append(row)
        book.save(path)
    else:
        with open(path, "w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=";").writerows(table)


@pytest.mark.parametrize("sheet", ["sheet.csv", "sheet.xlsx"])
def test_a_sheet_comes_back_merged_with_what_happened_meanwhile(sheet):
    make(count=8, context=["a|b"])
    review(approve=["g7"])
    synth("convert", FILE, sheet)
    goldens = held()
    for key in ("g3", "g4", "g5"):
        goldens[key] = edited(goldens[key], {"expected_output": "Newer."}, "a")
    goldens["g6"] = judged(goldens["g6"], "rejected", "a")
    save_goldens(Path(FILE), list(goldens.values()))
    edits = {
        0: {"status": " Approved "},
        1: {"status": "reject", "note": "Too vague"},
        2: {"status": "approved", "expected_output": "0420"},
        3: {"expected_output": "Mine."},
        4: {"status": "approved"},
        5: {"note": "Seen"},
        7: {"expected_output": "Other."},
    }
    edit_sheet(sheet, edits, [{"input": "New?", "expected_output": "Yes.", "status": "approved"}])
    result = synth("review", FILE, "--import", sheet)
    assert (result.code, result.out) == (
        1,
        f"Imported {sheet}: 3 approved, 1 rejected, 2 edited, 1 added, 2 conflicts.\n",
    )
    assert all(words in result.err for words in ("Conflict in g3", "Conflict in g4", "g7 was edited after"))
    now = [(golden.standing, golden.answer, golden.review.note) for golden in held().values()]
    assert now == [
        ("approved", "Answer 0.", None),
        ("rejected", "Answer 1.", "Too vague"),
        ("approved", "0420", None),
        ("pending", "Newer.", None),
        ("pending", "Newer.", None),
        ("pending", "Newer.", "Seen"),
        ("rejected", "Answer 6.", None),
        ("pending", "Other.", None),
        ("approved", "Yes.", None),
    ]
    once = Path(FILE).read_bytes()
    synth("review", FILE, "--import", sheet)
    assert (Path(FILE).read_bytes(), held()["g2"].context) == (once, ["a|b"])


def test_a_sheet_matches_goldens_without_ids_and_ignores_what_a_spreadsheet_retyped():
    goldens = [Golden(input="Same?", expected_output=answer) for answer in ("0420", "3.10")]
    save_goldens(Path(FILE), [*goldens, ConversationalGolden(scenario="A talk.")])
    synth("convert", FILE, "sheet.csv")
    edits = {0: {"expected_output": "420"}, 1: {"expected_output": "3.1", "input": "Other?"}, 2: {"status": "yes"}}
    edit_sheet("sheet.csv", edits)
    assert synth("review", FILE, "--import", "sheet.csv").code == 0
    found = [(golden.question, golden.answer, golden.standing) for golden in load_goldens(Path(FILE))]
    assert found == [("Same?", "0420", "pending"), ("Other?", "3.10", "pending"), ("A talk.", None, "approved")]


def test_a_long_number_that_a_spreadsheet_rounded_is_kept_and_named():
    save_goldens(Path(FILE), [Golden(id="g", input="Which account?", expected_output="4012888888881881")])
    synth("convert", FILE, "sheet.csv")
    edit_sheet("sheet.csv", {0: {"expected_output": "4.01289E+15", "status": "approved"}})
    assert "row 2: its expected_output stays 4012888888881881" in synth("review", FILE, "--import", "sheet.csv").err
    assert (held()["g"].answer, standings()) == ("4012888888881881", ["approved"])


def test_a_sheet_of_ones_own_gives_verdicts_but_overwrites_none_and_a_bad_row_stops_it():
    make()
    review(approve=["g1"])
    write("bad.csv", "id,status\ng0,approved\ng2,maybe\n")
    synth("review", FILE, "--import", "bad.csv").assert_error(2, "row 3", "'maybe'")
    write("mine.csv", "Verdicts\n\nID,Status\ng2,approved\ng1,rejected\ngone,approved\n")
    result = synth("review", FILE, "--import", "mine.csv")
    assert (result.code, "Conflict in g1" in result.err, "Conflict in gone" in result.err) == (1, True, True)
    assert standings() == ["pending", "approved", "approved", "pending"]


def test_the_server_answers_only_its_own_page():
    make()
    with reviewing() as page:
        token, verdict = {"X-Synth-Token": page.token}, {"versions": {"g0": 1}, "status": "approved"}
        assert page.request(f"/?token={page.token}")[0] == 200
        refused = [
            page.request("/"),
            page.request("/index.html?token=%C3%A9"),
            page.request(f"/?token={page.token}", headers={"Host": "other.example"}),
            page.request("/api/judge", verdict),
            page.request("/api/judge", verdict, token | {"Origin": "http://other.example"}),
            page.request("/api/judge", verdict, token | {"Origin": "http://127.0.0.1:1"}),
            page.request("/api/list", {"status": ""}, token | {"Host": "127.0.0.1.other.example"}),
        ]
        assert [status for status, _ in refused] == [403] * len(refused)
        assert page.request(f"/../server.py?token={page.token}")[0] == 404
        port = page.origin.rpartition(":")[2]
        synth("review", FILE, "--port", port, "--no-browser").assert_error(2, f"port {port}")
    assert standings() == ["pending"] * 4


def test_the_list_is_filtered_searched_ordered_and_sampled():
    goldens = make(count=30, quality={"score": 0.9})
    goldens[3].quality.score, goldens[20].quality.score = 0.5, 0.2
    goldens[4].evolutions, goldens[5].source_file, goldens[6].expected_output = ["reasoning"], "a.md", "Au Café"
    save_goldens(Path(FILE), goldens)
    with reviewing() as page:

        def listed(**query):
            return [row["id"] for row in page.call("list", **query)["rows"]]

        page.judge("g0", "rejected")
        assert (listed(status="rejected"), len(listed(status="open"))) == (["g0"], 29)
        assert (listed(kind="reasoning"), listed(source="a.md"), listed(search="CAFE au")) == (["g4"], ["g5"], ["g6"])
        assert listed(order="doubt")[:2] == ["g20", "g3"]
        one, again, other = (listed(order="random", sample=10, seed=seed) for seed in (1, 1, 2))
        assert (len(one), one == again, one == other) == (10, True, False)


def test_an_action_on_what_has_changed_since_it_was_seen_is_refused():
    make()
    with reviewing() as page:
        versions = {row["id"]: row["version"] for row in page.call("list")["rows"]}
        approval = page.judge("g1", "approved")["action"]
        page.edit("g1", approve=False, answer="From the other tab.")
        page.call("judge", 409, versions={"g1": versions["g1"]}, status="approved")
        page.call("undo", 409, action=approval)
        assert page.call("judge", versions=versions, status="approved", bulk=True)["passed_over"] == 1
    assert standings() == ["approved", "pending", "approved", "approved"]


@pytest.mark.parametrize("path", [FILE, "set.xlsx"])
def test_two_reviews_and_a_generate_at_once_lose_nothing(standin, docs, path):
    make(path, count=40)
    with reviewing(path) as one, reviewing(path) as other, ThreadPoolExecutor() as pool:
        running = start("generate", docs, "-n", 60, "-o", path, "--model", standin.model, "--questions-per-call", 1)
        wait_until(lambda: standin.calls)
        list(pool.map(lambda n: (one, other)[n % 2].edit(f"g{n}", answer=f"New {n}."), range(40)))
        running.communicate()
        assert one.call("overview")["counts"] == {"pending": 20, "approved": 40, "rejected": 0, "stale": 0}
    assert [golden.answer for golden in held(path).values()][:40] == [f"New {n}." for n in range(40)]
    assert not Path(f".synth/{path}.changes").exists()


def test_actions_that_never_reached_the_file_are_kept_beside_a_later_edit_by_hand():
    make()
    file = WorkingFile(Path(FILE), print)
    with file.current() as goldens:
        file.put({"g0": judged(goldens["g0"], "rejected", "a"), "new": Golden(id="new", input="New?")})
    journal = Path(f".synth/{FILE}.changes")
    schema = json.loads((ROOT / "schemas" / "review-action.schema.json").read_bytes())
    jsonschema.validate(json.loads(journal.read_bytes()), schema)
    write(journal, journal.read_bytes() + b'{"changes": [{"id": "g1", "ev')
    write(FILE, Path(FILE).read_text().replace("Answer 0.", "By hand."))
    review(approve=["g2"])
    assert [golden["review"]["status"] for golden in saved()] == [
        "rejected",
        "pending",
        "approved",
        "pending",
        "pending",
    ]
    assert saved()[0]["expected_output"] == "By hand."


def test_s4_review_survives_generating_more(standin, docs):
    generate(standin, docs, 6)
    rejected, corrected, *_ = held().values()
    quote = "Spare Kakaka filters cost $120 at the harbour shop."
    with reviewing(FILE, "--docs", docs) as page:
        page.judge(rejected.id, "rejected", note="Dull")
        page.edit(corrected.id, answer="Corrected.")
        assert "not in manual-1.md" in page.call("add", 400, question="By hand?", source="manual-1.md", quote=quote)
        page.call("add", question="By hand?", answer="$120.", source="manual-0.md", quote=quote)
        assert page.call("today", id=corrected.id)["state"] == "fresh"
    reviewed = load_goldens(Path(FILE))
    assert generate(standin, docs, 9).json["added"] == 3
    dataset = EvaluationDataset.load(FILE)
    assert (dataset.all_goldens[:7], len(dataset)) == (reviewed, 9)
    assert rejected.input not in [golden.input for golden in dataset]
    assert [golden.answer for golden in dataset.approved()] == ["Corrected.", "$120."]
    assert {row["state"] for row in synth("check", FILE, "--docs", docs, "--json").json["goldens"]} == {"fresh"}


def test_a_sheet_with_work_in_it_is_not_written_over_until_that_is_imported():
    make()
    for _ in range(2):
        assert synth("convert", FILE, "sheet.xlsx").code == 0
    edit_sheet("sheet.xlsx", {0: {"status": "approved"}})
    synth("convert", FILE, "sheet.xlsx").assert_error(2, "--import")
    synth("review", FILE, "--import", "sheet.xlsx")
    assert synth("convert", FILE, "sheet.xlsx").code == 0


def test_a_sheet_is_not_written_over_for_a_typo_or_a_conflict_but_an_untouched_one_is():
    make("other.jsonl", count=9, context=["a"], Owner="Billing")
    make()
    for source in ("other.jsonl", FILE):
        assert synth("convert", source, "sheet.xlsx").code == 0
    edit_sheet("sheet.xlsx", {0: {"status": "approved"}, 3: {"status": "aproved"}})
    synth("convert", FILE, "sheet.xlsx").assert_error(2, "--import")
    edit_sheet("sheet.xlsx", {0: {"status": "pending"}})
    review(reject=["g0"])
    synth("convert", FILE, "sheet.xlsx").assert_error(2, "--import")


def test_a_workbook_under_review_keeps_its_title_and_one_with_other_sheets_is_left_alone():
    book = openpyxl.Workbook()
    for row in [["Our tests"], [], ["id", "Question", "Owner"], ["a", "Q?", "Billing"]]:
        book.active.append(row)
    book.save("ours.xlsx")
    review("ours.xlsx", approve=["a"])
    assert openpyxl.load_workbook("ours.xlsx").active["A1"].value == "Our tests"
    assert (standings("ours.xlsx"), held("ours.xlsx")["a"].Owner) == (["approved"], "Billing")
    book.create_sheet("Notes").append(["Keep me"])
    book.save("ours.xlsx")
    synth("review", "ours.xlsx", "--approve", "a").assert_error(2, "Notes", "synth convert")
    make()
    synth("convert", FILE, "ours.xlsx").assert_error(2, "Notes")
    with pytest.raises(InputError, match="Notes"):
        EvaluationDataset.load("ours.xlsx").save("ours.xlsx")
