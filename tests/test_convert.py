"""Converting, exporting, and datasets in Python."""

import ast
import csv
import itertools
import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from hypothesis import assume, given
from hypothesis import strategies as st
from reviewing import FILE, held, make, review
from support import generate, saved, synth, write, write_rows
from test_dataset_files import CONVERSATION, FULL

from synth import EvaluationDataset, Golden, InputError
from synth.dataset.files import load_goldens, save_goldens


def test_a_chain_of_conversions_ends_where_it_began():
    save_goldens(Path(FILE), [FULL, CONVERSATION])
    chain = [FILE, "a.xlsx", "a.yaml", "out/a.csv", "a.json", "a.jsonl"]
    assert [synth("convert", *pair).code for pair in itertools.pairwise(chain)] == [0] * 5
    assert saved("a.jsonl") == saved()


def test_exports_leave_out_the_rejected_and_never_replace_their_source():
    make()
    review(approve=["g1"], reject=["g0"])
    assert "Left out 1" in synth("convert", FILE, "a.jsonl", "--as", "ragas").err
    synth("convert", FILE, "b.jsonl", "--approved-only")
    assert (len(saved("a.jsonl")), list(held("b.jsonl"))) == (3, ["g1"])
    synth("convert", FILE, FILE, "--as", "deepeval").assert_error(2, "Name another file")
    synth("convert", FILE, "a.xlsx", "--as", "deepeval").assert_error(2, ".json")
    synth("convert", "nothing.jsonl", "a.csv").assert_error(2, "does not exist")


def test_only_an_earlier_copy_or_export_is_replaced():
    make()
    others = {
        "package.json": '{"name": "shop"}',
        "prices.csv": "plan,price\nday,9\n",
        "mine.jsonl": '{"input": "Mine?"}',
    }
    for (name, text), export in zip(others.items(), [("--as", "promptfoo"), (), ()], strict=True):
        synth("convert", FILE, write(name, text), *export).assert_error(2, name, "Name another file")
        assert Path(name).read_text() == text
    again = [("copy.json",), ("tests.yaml", "--as", "promptfoo")]
    for _ in range(2):
        assert [synth("convert", FILE, *args).code for args in again] == [0, 0]
        shutil.rmtree(".synth")
    assert [synth("convert", each, "out.json").code for each in (FILE, "mine.jsonl")] == [0, 0]


def test_an_export_is_not_converted_back_over_the_evidence():
    write_rows(FILE, [{"input": "When?", "evidence": [{"source": "a.md", "quote": "Now."}]}])
    synth("convert", FILE, "ragas.jsonl", "--as", "ragas")
    synth("convert", "ragas.jsonl", FILE).assert_error(2, "Name another file")


def test_sets_saved_in_a_row_without_a_name_are_all_kept():
    paths = [EvaluationDataset([Golden(input=question)]).save_as("jsonl", "out") for question in "abc"]
    assert [saved(path)[0]["input"] for path in paths] == list("abc")


def test_deepeval_gets_its_own_keys_and_whole_chunks():
    for golden in (FULL, CONVERSATION):
        save_goldens(Path(FILE), [golden])
        synth("convert", FILE, "out.jsonl", "--as", "deepeval")
        (back,) = load_goldens(Path("out.jsonl"))
        shared = {"input", "scenario", "context", "retrieval_context", "tools_called", "turns", "persona", "name"}
        assert back.model_dump(include=shared) == golden.model_dump(include=shared)
        assert not {"format", "review", "evidence"} & set(saved("out.jsonl")[0])
    save_goldens(Path(FILE), [FULL])
    assert all(words in synth("convert", FILE, "a.csv", "--as", "deepeval").err for words in ("'|'", "apostrophe"))


def test_ragas_gets_its_own_keys():
    save_goldens(Path(FILE), [FULL, CONVERSATION])
    assert "Left out the conversations" in synth("convert", FILE, "a.csv", "--as", "ragas").err
    with open("a.csv", encoding="utf-8", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["user_input"], row["synthesizer_name"]) == (FULL.input, "synth_reasoning")
    assert [ast.literal_eval(row[f"{name}_contexts"]) for name in ("reference", "retrieved")] == [
        FULL.context,
        ["x|y", "z"],
    ]


def test_promptfoo_gets_nothing_that_it_would_run():
    risky = Golden(input="file://run.js", expected_output="python: {{ env.KEY }} {% x %}", context=["a", "b"])
    save_goldens(Path(FILE), [Golden(id="g", input="Q?", expected_output="A."), risky])
    synth("convert", FILE, "tests.yaml", "--as", "promptfoo")
    plain, defused = yaml.safe_load(Path("tests.yaml").read_bytes())
    assert (plain["vars"]["input"], plain["assert"]) == ("Q?", [{"type": "factuality", "value": "A."}])
    assert (defused["vars"]["context"], defused["vars"]["input"].startswith("file:")) == ("a\n\nb", False)
    assert not any(opening in json.dumps(defused) for opening in ("{{", "{%"))
    synth("convert", FILE, "tests.csv", "--as", "promptfoo")
    with open("tests.csv", encoding="utf-8", newline="") as file:
        assert [row["__expected"][:11] for row in csv.DictReader(file)] == ["factuality:"] * 2


@pytest.mark.parametrize("whole", [True, False])
def test_beir_judges_relevant_the_chunks_that_hold_the_evidence(standin, docs, whole):
    generate(standin, docs, 8, "--evolutions", "direct=1,multi-context=1")
    assert synth("convert", FILE, "beir", "--as", "beir", *["--docs", docs] * whole).code == 0
    corpus = {entry["_id"]: entry["text"] for entry in saved("beir/corpus.jsonl")}
    header, *judged = (line.split("\t") for line in Path("beir/qrels/test.tsv").read_text().splitlines())
    assert (header, len(corpus) == 32) == (["query-id", "corpus-id", "score"], whole)
    assert {query["_id"]: query["text"] for query in saved("beir/queries.jsonl")} == {
        k: g.input for k, g in held().items()
    }
    for key, golden in held().items():
        assert sorted(corpus[chunk] for query, chunk, _ in judged if query == key) == sorted(golden.context)


def test_a_dataset_follows_deepevals_calls_and_saves_what_it_does_not_iterate():
    make(count=2)
    review(reject=["g0"])
    dataset = EvaluationDataset(goldens=[Golden(input="First?")])
    dataset.add_goldens_from_jsonl_file(file_path=FILE)
    write("own.csv", "Frage,Soll,Texte\nWann?,Heute,a;b|c\n")
    names = {"input_col_name": "Frage", "expected_output_col_name": "Soll", "context_col_name": "Texte"}
    dataset.add_goldens_from_csv_file("own.csv", context_col_delimiter=";", **names)
    dataset.add_test_case(SimpleNamespace(input="Ran?", actual_output="Yes.", metadata={"a": 1}))
    assert [golden.input for golden in dataset] == ["First?", "Question 1?", "Wann?"]
    assert (dataset.goldens[2].expected_output, dataset.goldens[2].context) == ("Heute", ["a", "b|c"])
    *goldens, case = load_goldens(Path(dataset.save_as("csv", "out", "set", include_test_cases=True)))
    assert (goldens, case.actual_output, case.additional_metadata) == (dataset.all_goldens, "Yes.", {"a": 1})
    with pytest.raises(InputError, match="does not exist"):
        EvaluationDataset.load("nothing.json")


def test_changes_to_a_datasets_list_are_saved_and_spare_the_rejected():
    make(count=3)
    review(reject=["g1"])
    dataset = EvaluationDataset.load(FILE)
    dataset.goldens.append(Golden(id="appended", input="A?"))
    dataset.goldens += [Golden(id="added", input="B?")]
    del dataset.goldens[1]
    dataset.save(FILE)
    assert (list(held()), len(dataset)) == (["g0", "g1", "appended", "added"], 3)


@given(
    st.lists(st.lists(st.integers(0, 40), min_size=1, max_size=2), max_size=30), st.floats(0.05, 0.95), st.integers()
)
def test_a_split_shares_no_document_and_loses_no_golden(cited, share, seed):
    assume(cited)
    goldens = [
        Golden(input=f"{at}?", evidence=[{"source": f"{n}.md", "quote": "x"} for n in numbers])
        for at, numbers in enumerate([*cited, [99]])
    ]
    parts = EvaluationDataset(goldens).split(share, seed=seed)
    development, test = ({source for golden in part for source in golden.sources} for part in parts)
    assert (bool(development), bool(test), development & test) == (True, True, set())
    assert sorted(golden.input for part in parts for golden in part) == sorted(golden.input for golden in goldens)


def test_a_split_is_near_the_share_asked_for_and_one_document_cannot_be_split():
    dataset = EvaluationDataset(Golden(input=f"{n}?", source_file=f"{n % 20}.md") for n in range(100))
    assert [len(part) for part in dataset.split(0.3)] == [70, 30]
    with pytest.raises(InputError, match="cannot be split"):
        EvaluationDataset(make(source_file="a.md")).split()


def test_an_older_copy_is_not_converted_over_later_verdicts():
    write_rows("work.jsonl", [{"id": "a", "input": "Who?"}])
    assert synth("convert", "work.jsonl", "copy.yaml").code == 0
    assert synth("review", "work.jsonl", "--approve", "a").code == 0
    synth("convert", "copy.yaml", "work.jsonl").assert_error(2, "1 verdict")
    assert synth("convert", "work.jsonl", "copy.yaml").code == 0


def test_a_stale_golden_marked_approved_by_hand_is_not_approved():
    golden = Golden(input="Who?")
    review = {"status": "approved", "content_hash": golden.content_hash}
    rows = [{"input": "Who?", "review": review}, {"input": "Who?", "review": {**review, "drift": {"was": "approved"}}}]
    assert "Wrote 1 golden" in synth("convert", write_rows("in.jsonl", rows), "out.jsonl", "--approved-only").err
