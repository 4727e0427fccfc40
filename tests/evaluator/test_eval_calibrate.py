"""`synth calibrate`."""

import json
import re
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from scripted_judge import material
from standin import failure
from support import ROOT, public_data, synth, write, write_rows
from synth_eval.calibration.agreement import agreement, best_threshold
from synth_eval.calibration.labels import label_column, read_labels

from synth.errors import InputError

FAITHFULNESS = ("--metric", "faithfulness")


def row(key, label, output="It opens at nine.", **more):
    return {"id": key, "input": "When?", "actual_output": output, "retrieval_context": ["Nine."], "label": label} | more


def calibrate(rows, *args):
    return synth("calibrate", write_rows("rows.jsonl", rows), *args)


def graded(options, prompt):
    """Supports as many of the five sentences as the case asks for."""
    graded.seen[prompt] = graded.seen.get(prompt, 0) + 1
    return options[0] if graded.seen[prompt] <= int(re.search(r"Level (\d)", prompt)[1]) else "unsupported"


def test_the_figures_are_those_worked_by_hand_and_unscored_rows_are_counted_apart(judge):
    table = [("pass", "nine")] * 6 + [("pass", "ten")] * 2 + [("fail", "nine")] + [("fail", "ten")] * 3
    rows = [row(f"r{n}", label, f"Gate {n} opens at {hour}.") for n, (label, hour) in enumerate(table)]
    rows += [row("chat", "fail", "Glad to help!"), row("broken", "pass", "Broken."), row("blank", " ", "Unlabelled.")]
    judge.answer = lambda _, text: "no_claim" if "Glad" in text else "unsupported" if "ten." in text else "supported"
    judge.intercept = lambda call: (
        failure(400, "maximum context length", "context_length_exceeded") if "Broken" in material(call) else None
    )
    done = calibrate(rows, *FAITHFULNESS, "--json")
    found = done.json
    assert done.code == 1
    assert [found[key] for key in ("rows", "errored", "not_applicable", "unlabelled")] == [12, 1, 1, 1]
    assert found["balanced_accuracy"]["value"] == 0.75
    assert found["kappa"]["value"] == pytest.approx((9 / 12 - 76 / 144) / (1 - 76 / 144))
    assert found["balanced_accuracy"]["low"] < 0.55 < 0.85 < found["balanced_accuracy"]["high"]
    assert {each["id"]: each["label"] for each in found["disagreements"]} == {
        "r6": "passed",
        "r7": "passed",
        "r8": "failed",
    }
    assert found["best_threshold"] is None
    assert not any("Unlabelled" in material(call) for call in judge.calls)
    jsonschema.validate(found, json.loads((ROOT / "schemas" / "calibration.schema.json").read_bytes()))
    shown = calibrate(rows, *FAITHFULNESS, "--ignore-errors")
    assert shown.code == 0
    assert all(text in shown.out for text in ("3 of 4", "1 errored", "1 not applicable (people failed 1)", "r8:"))


def test_a_better_threshold_is_recommended_and_does_what_was_said(judge):
    graded.seen, judge.answer = {}, graded
    levels = [("yes", 5), ("yes", 4), ("no", 3), ("no", 3), ("no", 1)] * 8
    rows = [row(f"r{n}", label, f"Level {level} of {n}. Ab. Cd. Ef. Gh.") for n, (label, level) in enumerate(levels)]
    assert "Use threshold=0.7:" in calibrate(rows, *FAITHFULNESS).out
    again = calibrate(rows, "--metric", "faithfulness:threshold=0.7", "--json").json
    assert (again["balanced_accuracy"]["value"], again["usage"]["calls"]) == (1, 0)
    assert again["balanced_accuracy"]["low"] < 0.97
    assert not again["best_threshold"]["recommended"]


def test_a_sheet_with_its_own_column_names_and_untidy_labels_is_read():
    lines = ["Question;Bot reply;Reviewer Verdict;Team", "a?;ant;  Pass ;x", "b?;ant;OK!;y", "c?;fox;FAIL;x"]
    write("rows.csv", "\ufeff" + "\r\n".join([*lines, "d?;ant;not ok;y", "e?;fox;n/a;y", ";;;", ""]))
    named = ("--field", "actual_output=Bot reply", "--by", "Team")
    found = synth("calibrate", "rows.csv", "--metric", "contains:keywords=ant", *named, "--json").json
    assert [found[key] for key in ("both_pass", "both_fail", "false_passes", "unlabelled")] == [2, 1, 1, 1]
    assert {name: each["balanced_accuracy"]["value"] for name, each in found["groups"].items()} == {"x": 1, "y": 0.5}


@pytest.mark.parametrize(
    ("cells", "passing", "expected"),
    [
        ([True, "TRUE", 1, 1.0, "1,0", "Y", "✔️", "Correct."], [], [True] * 8),
        ([False, 0, "0.0", " No", "❌", "not_supported", "Hallucinated"], [], [False] * 7),
        ([None, "", "-", "?", "N/A", "pass"], [], [True]),
        ([1, 3, "4", 5.0], ["4", "5"], [False, False, True, True]),
        ([True, "No", 0], ["false"], [False, True, True]),
    ],
)
def test_labels_are_read_as_people_type_them(cells, passing, expected):
    assert list(read_labels(dict(enumerate(cells)), "label", "faithfulness", passing).values()) == expected


@pytest.mark.parametrize(
    ("cells", "column", "metric"),
    [
        ([1, 5], "label", "faithfulness"),
        ([1, -1], "label", "faithfulness"),
        (["pass", "partly"], "label", "faithfulness"),
        (["yes", "no"], "is_hallucinated", "faithfulness"),
        ([1, 0], "label", "toxicity"),
        ([1, 0], "verdict", "toxicity"),
    ],
)
def test_a_label_that_could_be_read_two_ways_is_refused(cells, column, metric):
    with pytest.raises(InputError, match="--pass-label"):
        read_labels(dict(enumerate(cells)), column, metric, [])


def test_two_columns_of_labels_need_a_choice():
    rows = [{"first": "pass", "second": "no", "note": "fine"}]
    assert label_column(rows, "Second") == "second"
    with pytest.raises(InputError, match="first or second"):
        label_column(rows, None)


def test_unusable_input_is_refused_before_any_call(judge):
    calibrate([row("a", "pass")]).assert_error(2, "--metric")
    calibrate([row("a", "pass"), row("b", "yes")], *FAITHFULNESS).assert_error(2, "both kinds")
    calibrate([row("a", "pass"), row("b", "no")], "--metric", "contextual_recall").assert_error(2, "expected_output=")
    assert not judge.calls


def test_the_judge_never_sees_the_label(judge):
    rows = [row(key, None, additional_metadata={"label": key, "shop": "north"}) for key in ("faithful", "unfaithful")]
    calibrate(rows, "--metric", "g_eval:name=tone,evaluation_steps=Read it.,evaluation_params=metadata|actual_output")
    assert judge.calls
    assert all("north" in material(call) and "faithful" not in material(call) for call in judge.calls)


def test_on_noise_the_held_out_figure_stays_at_chance_and_nothing_is_recommended():
    random, people = np.random.default_rng(1), np.arange(40) % 2 == 0
    found = [best_threshold(people, random.random(40), 0.5, range(40)) for _ in range(40)]
    assert np.mean([each.fitted for each in found]) > 0.57
    assert 0.43 < np.mean([each.held_out.value for each in found]) < 0.53
    assert sum(each.recommended for each in found) <= 2


@pytest.mark.parametrize("per_document", [1, 6])
def test_the_interval_covers_the_truth_even_where_a_documents_rows_go_together(per_document):
    random, documents = np.random.default_rng(2), np.arange(120) // per_document
    covered = 0
    for _ in range(200):
        people, right = random.random(120) < 0.6, (random.random(120) < 0.8)[documents]
        estimate = agreement(people, people == right, documents.tolist()).balanced_accuracy
        covered += estimate.low <= 0.8 <= estimate.high
    assert covered >= 180


def test_a_public_labelled_set_is_read_as_it_is(judge):
    lines = public_data("faithfulness.jsonl").read_bytes().splitlines()[::8]
    done = synth("calibrate", write(Path("rows.jsonl"), b"\n".join(lines)), *FAITHFULNESS, "--by", "source", "--json")
    assert (done.json["rows"], done.json["balanced_accuracy"]["value"]) == (len(lines), 0.5)
    assert done.json["both_pass"] == sum(json.loads(line)["faithful"] for line in lines)
    assert set(done.json["groups"]) == {"wice", "begin-wow"}
