"""G-Eval, Custom Eval, the DAG and the arena."""

import asyncio

import pytest
import synth_eval as se
from eval_support import case, chat, citing
from scripted_judge import material, text_of, with_odds
from standin import failure
from synth_eval import BinaryJudgementNode, DeepAcyclicGraph, NonBinaryJudgementNode, TaskNode, VerdictNode

OUTPUT = [se.LLMTestCaseParams.ACTUAL_OUTPUT]
ANSWER = case("The question.", "The answer.", expected_output="The reference.")


def stepped(**parameters):
    return se.GEval("Quality", OUTPUT, evaluation_steps=["Rate it."], **parameters)


def test_criteria_are_expanded_once_and_the_judge_sees_only_the_fields_listed(judge):
    metric = se.GEval(name="Quality", criteria="Is it kind?", evaluation_params=OUTPUT)

    async def many():
        return await asyncio.gather(*(metric.a_measure(ANSWER) for _ in range(5)))

    assert [*asyncio.run(many()), metric.measure(ANSWER)] == [1] * 6
    assert len(judge.calls) == 7
    assert (metric.__name__, metric.score_breakdown["steps"]) == (
        "Quality [GEval]",
        ["Written steps 1.", "Written steps 2."],
    )
    assert "2. Written steps 2." in text_of(judge.calls[-1])
    assert material(judge.calls[-1]) == "Actual output: The answer."


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({}, "either criteria or evaluation_steps"),
        ({"criteria": "A", "evaluation_steps": ["B"]}, "not both"),
        ({"criteria": " "}, "blank"),
        ({"evaluation_steps": []}, "evaluation_steps"),
        ({"criteria": "A", "evaluation_params": []}, "evaluation_params"),
        ({"criteria": "A", "rubric": [se.Rubric((0, 5), "Bad"), se.Rubric((5, 10), "Good")]}, "overlap"),
        ({"criteria": "A", "rubric": [se.Rubric((3, 3), "So-so")]}, "only one score"),
        ({"criteria": "A", "treshold": 1}, "Did you mean 'threshold'"),
        ({"criteria": "A", "threshold": 7}, "threshold"),
    ],
)
def test_a_wrong_g_eval_is_refused_when_it_is_made(parameters, message):
    with pytest.raises(ValueError, match=message):
        se.GEval(**{"name": "Quality", "evaluation_params": OUTPUT, **parameters})


def test_steps_that_speak_of_an_unseen_field_earn_a_warning():
    with pytest.warns(UserWarning, match="speaks of expected_output, which"):
        se.GEval(
            "Match", OUTPUT, evaluation_steps=["In this context, compare the actual output and 'expected output'."]
        )


def test_e5_a_rubrics_bounds_are_the_scale(judge):
    metric = stepped(rubric=[se.Rubric((4, 5), "Good"), se.Rubric(score_range=(1, 3), expected_outcome="Poor")])
    judge.says(1, 3, 5, 8, 8, 8)
    assert [(metric.measure(ANSWER), metric.success) for _ in range(3)] == [(0, False), (0.5, True), (1, True)]
    with pytest.raises(se.ReplyError, match="less than or equal to 5"):
        metric.measure(ANSWER)
    assert metric.score is None


@pytest.mark.parametrize(
    ("written", "likely", "score"),
    [
        (8, {"8": 0.5, " 6": 0.25, "10": 0.05, "0": 0.009, "11": 0.1, "the": 0.05}, 0.75),
        (9, {"9": 0.6, "1": 0.4}, 0.9),  # that 1 may be the start of 10
        (2, {"2": 0.5, "1": 0.5}, 0.15),
    ],
)
def test_a_rating_is_weighted_by_the_judges_probabilities(judge, written, likely, score):
    judge.intercept = lambda call: with_odds(f'{{"reason": "A \\"score\\": 3.", "score": {written}}}', likely)
    assert stepped().measure(ANSWER) == pytest.approx(score)
    assert judge.calls[0].body["top_logprobs"] == 20


def test_strict_mode_wants_the_top_rating(judge):
    metric = stepped(strict_mode=True, threshold=0.2)
    judge.says(9, 10)
    assert [(metric.measure(ANSWER), metric.success) for _ in range(2)] == [(0, False), (1, True)]
    assert metric.threshold == 1


def test_options_that_a_judge_refuses_are_dropped_for_good(judge, caplog):
    def picky(call):
        refused = [option for option in ("temperature", "logprobs", "response_format") if option in call.body]
        return refused and failure(400, f"Unsupported parameter: {refused[0]}")

    judge.intercept = picky
    assert [stepped().measure(ANSWER) for _ in range(2)] == [1, 1]
    assert (len(judge.calls), caplog.text.count("does not take temperature")) == (5, 1)


def test_samples_are_separate_draws(judge):
    judge.says(10, 9, 7)
    assert stepped(n_samples=3).measure(ANSWER) == pytest.approx(26 / 30)
    assert [each.body["temperature"] for each in judge.calls] == [1, 1, 1]
    judge.says(10, 10, 0)
    assert stepped(n_samples=3, aggregation="tcva", leniency=0.8, temperature=0.3).measure(ANSWER) == 0.7145
    assert judge.calls[-1].body["temperature"] == 0.3


def test_a_conversational_g_eval_shows_turns_and_the_fields_listed(judge):
    fields = [se.TurnParams.SCENARIO, se.TurnParams.RETRIEVAL_CONTEXT]
    metric = se.ConversationalGEval("Care", fields, evaluation_steps=["Rate it."])
    metric.measure(chat("Hi", citing("Hello", "Doc"), scenario="A visit", expected_outcome="Hidden"))
    shown = ["Scenario: A visit", "User (turn 1): Hi", "Retrieved (turn 2) 1: Doc", "Assistant (turn 2): Hello"]
    assert material(judge.calls[0]).splitlines() == shown
    with pytest.raises(se.MissingTestCaseParamsError, match="scenario"):
        metric.measure(chat("Hi", citing("Hello", "Doc")))


@pytest.mark.parametrize(("leniency", "score"), [(0.1, 0.3271), (1, 0.945), (0.1 + 8 / 22.5, 0.5477)])
def test_tcva_has_its_check_values(judge, leniency, score):
    judge.says("fully", "minor")
    assert se.CustomEvalMetric("Form", ["A", "B"], leniency=leniency).measure(ANSWER) == score


@pytest.mark.parametrize(("aggregation", "score"), [("median", 0.5), ("majority", 0.3), ("mean", 0.575)])
def test_custom_eval_combines_runs(judge, aggregation, score):
    judge.says("minor", "minor", "partial", "fully", "not_applicable", 3, 3, 7, 10)
    assert se.CustomEvalMetric("Form", ["A"], n_runs=5, aggregation=aggregation).measure(ANSWER) == score
    direct = se.CustomEvalMetric("Form", ["A"], n_runs=4, aggregation=aggregation, strategy="direct")
    assert direct.measure(ANSWER) == pytest.approx(score)
    assert {each.body["temperature"] for each in judge.calls} == {0.7}


def test_custom_eval_shows_the_fields_that_its_criteria_name(judge):
    se.CustomEvalMetric("Form", ["{{actual_output}} agrees with {{ expected_output }}"]).measure(ANSWER)
    assert ("The reference." in text_of(judge.calls[0]), "The question." in text_of(judge.calls[0])) == (True, False)
    se.CustomEvalMetric("Form", ["Is polite.", "Agrees with {{expected_output}}"]).measure(ANSWER)
    assert "The answer." in material(judge.calls[1])
    with pytest.raises(se.InputError, match="unknown field 'mood'"):
        se.CustomEvalMetric("Form", ["{{mood}} is good"])


def headings_graph():
    order = NonBinaryJudgementNode("In order?", [VerdictNode("Yes", 10), VerdictNode("Two are swapped", score=4)])
    present = BinaryJudgementNode("All there?", [VerdictNode(False, score=0), VerdictNode(True, child=order)])
    return DeepAcyclicGraph([TaskNode("List the headings.", "Headings", [present, order], OUTPUT)])


def test_a_dag_runs_only_the_branch_taken_and_reports_it(judge):
    metric = se.DAGMetric("Format", headings_graph())
    judge.says("yes", "two are swapped")
    assert metric.measure(ANSWER) == 0.4
    assert metric.score_breakdown["path"] == ["Headings: written", "All there?: True", "In order?: Two are swapped"]
    assert material(judge.calls[2]).startswith("Headings: Written output 1.")
    judge.says("no")
    assert (metric.measure(ANSWER), len(judge.calls)) == (0, 5)


def test_a_dags_leaf_metric_uses_the_dags_judge(judge, monkeypatch):
    monkeypatch.setenv("SYNTH_JUDGE", "not-this-one")
    root = BinaryJudgementNode("English?", evaluation_params=OUTPUT)
    root.add_verdict(False, score=0)
    root.add_verdict(True, then=stepped())
    judge.says("yes", 7)
    assert se.DAGMetric("Format", DeepAcyclicGraph([root]), judge.model).measure(ANSWER) == 0.7


def test_a_wrong_dag_is_refused_when_it_is_made():
    with pytest.raises(se.InputError, match="either a score or a child"):
        VerdictNode(True, score=1, child=stepped())
    with pytest.raises(se.InputError, match="one for True and one for False"):
        BinaryJudgementNode("Is it?", [VerdictNode(True, 1), VerdictNode(True, 2)])
    with pytest.raises(se.InputError, match="distinct"):
        NonBinaryJudgementNode("Which?", [VerdictNode("a", 1), VerdictNode("a", 2)])
    task = TaskNode("List.", "List", evaluation_params=OUTPUT)
    task.add_node(BinaryJudgementNode("Again?", [VerdictNode(True, child=task), VerdictNode(False, 0)]))
    with pytest.raises(se.InputError, match="cycle"):
        DeepAcyclicGraph([task])


def arena(**outputs):
    return se.ArenaTestCase([se.Contestant(name, case("What is caching?", text)) for name, text in outputs.items()])


def test_the_arena_hides_names_and_ignores_the_order_given(judge):
    judge.answer = lambda options, prompt: next(mask for mask in options if f"{mask} Actual output: Clear" in prompt)
    judge.reason = lambda prompt: f"{judge.answer(['entry_1', 'entry_2'], prompt)} is clearer."
    metric = se.ArenaGEval("Clarity", OUTPUT, evaluation_steps=["Pick the clearer."])
    assert metric.measure(arena(alpha="Clear.", beta="A thing.")) == metric.winner == "alpha"
    assert (metric.score, metric.success, metric.reason) == (None, None, "alpha wins. alpha is clearer.")
    metric.measure(arena(beta="A thing.", alpha="Clear."))
    assert judge.calls[0].body == judge.calls[1].body
    assert "alpha" not in text_of(judge.calls[0])

    cases = [arena(alpha=f"Clear {number}.", beta="A thing.") for number in range(12)] + [
        arena(alpha=" ", beta="Clear.")
    ]
    assert se.compare(cases, metric) == {"alpha": 12, "beta": 1}
    assert 2 < sum("entry_1 Actual output: Clear" in material(each) for each in judge.calls[2:]) < 11


def test_an_arena_needs_two_named_answers_to_one_input():
    one, other = se.Contestant("a", case("Q", "A")), se.Contestant("b", case("Another", "B"))
    for contestants, message in [([one], "at least 2"), ([one, one], "name of its own"), ([one, other], "same input")]:
        with pytest.raises(ValueError, match=message):
            se.ArenaTestCase(contestants=contestants)


def test_an_arena_must_see_something_that_differs():
    with pytest.raises(se.InputError, match="Add actual_output"):
        se.ArenaGEval("Clarity", ["input", "expected_output"], criteria="Which is clearer?")
