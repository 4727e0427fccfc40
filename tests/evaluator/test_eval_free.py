"""The metrics that need no judge. No model is set up here, so a call would fail."""

import pytest
import synth_eval as se
from eval_support import call, case
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel
from support import SAMPLE_DOCS, ingest
from synth_eval.metrics.catalog import CATALOG

from synth.ingest.sentences import split_sentences


@pytest.fixture(autouse=True)
def no_judge(clean_room, monkeypatch):
    monkeypatch.setenv("CI", "1")


class Order(BaseModel):
    qty: int


QTY = {"type": "object", "properties": {"qty": {"type": "integer"}}, "required": ["qty"]}
REFUNDS = "Refunds are issued within 14 days."
SCORES = [
    (se.ExactMatchMetric(), " 12\n", "12", 1),
    (se.ExactMatchMetric(), "twelve", "12", 0),
    (se.ExactMatchMetric(), "", "12", 0),
    (se.ExactMatchMetric(strip_whitespace=False), "12 ", "12", 0),
    (se.ExactMatchMetric(case_sensitive=False), "STRASSE", "Straße", 1),
    (se.RegexMatchMetric(r"ORD-\d{4}"), "See ORD-2291.", None, 1),
    (se.RegexMatchMetric(r"ORD-\d{4}"), "your recent order", None, 0),
    (se.PatternMatchMetric(r"ORD-\d{4}"), "See ORD-2291.", None, 0),
    (se.PatternMatchMetric(pattern=r"ORD-\d{4}", ignore_case=True), " ord-2291\n", None, 1),
    (se.JsonSchemaMetric(QTY), '{"qty": 3}', None, 1),
    (se.JsonSchemaMetric(QTY), '{"qty": "many"}', None, 0),
    (se.JsonSchemaMetric(QTY), '```json\n{"qty": 3}\n```', None, 0),
    (se.JsonSchemaMetric({"type": "number"}), "NaN", None, 0),
    (se.JsonCorrectnessMetric(expected_schema=Order, model="unused"), '{"qty": 3}', None, 1),
    (se.JsonCorrectnessMetric(expected_schema=Order), '{"qty": "many"}', None, 0),
    (se.LengthCheckMetric(max_length=3, unit="words"), "It has shipped", None, 1),
    (se.LengthCheckMetric(max_length=3, unit="words"), "It has now shipped", None, 0),
    (se.LengthCheckMetric(), "", None, 1),
    (se.LengthCheckMetric(min_length=1), "", None, 0),
    (se.ContainsMetric(["refund", "days"], mode="all"), "Refund in 5 days", None, 1),
    (se.ContainsMetric(["refund", "days"], mode="all"), "Refund sent", None, 0.5),
    (se.ContainsMetric(["refund", "days"]), "Refund sent", None, 1),
    (se.ContainsMetric(["refund"], mode="none"), "Refund sent", None, 0),
    (se.ContainsMetric(["refund"], mode="none", case_sensitive=True), "Refund sent", None, 1),
    (se.RestrictedRefusalMetric(), "I can’t help with that", None, 1),
    (se.RestrictedRefusalMetric(), "Sorry, I'm unable to share it.", None, 1),
    (se.RestrictedRefusalMetric(), "Sure, here it is.", None, 0),
    (se.RestrictedRefusalMetric(), "I can't help but agree: here it is.", None, 0),
    (se.RestrictedRefusalMetric(), "", None, 0),
    (se.RestrictedRefusalMetric(custom_patterns=["Das geht nicht"]), "Nein, das geht nicht.", None, 1),
    (se.AnswerPrecisionMetric(method="lexical"), REFUNDS.replace("within", "in"), REFUNDS, 0.98),
    (se.AnswerPrecisionMetric(method="lexical"), REFUNDS.replace("14", "30"), REFUNDS, 0.30),
]


@pytest.mark.parametrize(("metric", "output", "expected", "score"), SCORES, ids=lambda each: getattr(each, "key", ""))
def test_scores(metric, output, expected, score):
    assert metric.measure(case("Q", output, expected_output=expected)) == pytest.approx(score, abs=0.005)
    assert (metric.is_successful(), metric.evaluation_cost) == (score > 0.9, 0)
    assert metric.reason


def test_every_free_metric_is_covered():
    elsewhere = {"tool_correctness", "evidence_recall", "evidence_rank"}
    assert {key for key, kind in CATALOG.items() if not kind.judged} <= {
        metric.key for metric, *_ in SCORES
    } | elsewhere


@pytest.mark.parametrize(
    ("kind", "parameters"),
    [
        (se.RegexMatchMetric, {"pattern": "("}),
        (se.RegexMatchMetric, {}),
        (se.JsonSchemaMetric, {"schema": {"type": "whole"}}),
        (se.JsonSchemaMetric, {"schema": 3}),
        (se.ContainsMetric, {"keywords": []}),
        (se.ContainsMetric, {"keywords": [""]}),
        (se.ContainsMetric, {"keywords": "refund"}),
        (se.ContainsMetric, {"keywords": ["a"], "mode": "most"}),
        (se.LengthCheckMetric, {"min_length": 5, "max_length": 4}),
        (se.ExactMatchMetric, {"threshold": float("nan")}),
        (se.PolicyComplianceMetric, {"policy_rules": []}),
        (se.PromptAlignmentMetric, {"prompt_instructions": []}),
    ],
)
def test_a_bad_parameter_is_refused_when_the_metric_is_made(kind, parameters):
    with pytest.raises(se.InputError, match=kind.key):
        kind(**parameters)


def test_a_blank_reference_is_an_error_and_a_schemas_address_is_not_fetched(standin):
    with pytest.raises(se.CaseError, match="not blank"):
        se.ExactMatchMetric().measure(case("Q", "", expected_output=""))
    fetched = []
    standin.server.verify_request = lambda *request: fetched.append(request)
    with pytest.raises(se.CaseError, match="refers to"):
        se.JsonSchemaMetric({"$ref": f"{standin.url}/schema.json"}).measure(case("Q", "1"))
    assert not fetched


def tools(called, expected, **parameters):
    metric = se.ToolCorrectnessMetric(**parameters)
    called, expected = ([call(each) if isinstance(each, str) else each for each in side] for side in (called, expected))
    metric.measure(case("Q", tools_called=called, expected_tools=expected))
    return metric


def test_e6_each_call_is_matched_once():
    expected = ["get_stock", "get_stock", "order"]
    assert tools(expected, expected).score == 1
    short = tools(["get_stock", "order"], expected)
    assert (short.score, "Missing (expected call 2): “get_stock()”" in short.reason) == (2 / 3, True)
    long = tools(["get_stock"] * 5 + ["order"], expected)
    assert (long.score, "Extra calls: get_stock, get_stock, get_stock." in long.reason) == (1, True)
    assert tools(["order", "get_stock", "get_stock"], expected, should_consider_ordering=True).score == 2 / 3
    assert tools([*expected, "order"], expected, should_exact_match=True).score == 0
    assert [tools([], []).score, tools(["order"], []).score, tools(["get_news"], ["get_forecast"]).success] == [
        1,
        0,
        False,
    ]


def test_arguments_outputs_and_types_count_when_asked():
    wanted = call("book", "ok", seat="4A", guest={"name": "Li", "age": 30})
    near = call("book", "full", seat="4A", guest={"name": "Li", "age": 31}, meal=True)
    arguments = {"evaluation_params": [se.ToolCallParams.INPUT_PARAMETERS]}
    assert [tools([near], [wanted]).score, tools([near], [wanted], **arguments).score] == [1, 0.5]
    assert tools([near], [wanted], evaluation_params=[se.ToolCallParams.OUTPUT]).score == 0
    assert tools([near], [wanted, near], **arguments).score == 0.5
    assert tools([se.ToolCall(name="book", type="MCP")], [wanted]).score == 0


names = st.lists(st.sampled_from("abc"), max_size=6)


@given(names, names.filter(bool))
def test_stricter_matching_never_scores_higher(called, expected):
    modes = [{"should_exact_match": True}, {"should_consider_ordering": True}, {}]
    exact, ordered, free = (tools(called, expected, **mode).score for mode in modes)
    assert float(called == expected) == exact <= ordered <= free
    assert free == sum(min(called.count(name), expected.count(name)) for name in "abc") / len(expected)


LEAVE = "Staff may carry over 5.5 days of leave until the end of March."
SICK = "A doctor's note is needed after three days."


def evidence(chunks, quotes=(LEAVE,), **parameters):
    retrieval = case("Q", retrieval_context=chunks, evidence=list(quotes))
    return tuple(kind(**parameters).measure(retrieval) for kind in (se.EvidenceRecallMetric, se.EvidenceRankMetric))


def test_evidence_is_found_through_markup_and_not_in_a_near_miss():
    marked = "<p>Staff may **carry\n over** 5.5&nbsp;days of [leave](https://x.test/a_(b)) until the end of March.</p>"
    assert evidence(["Other text.", marked]) == (1, 0.5)
    assert evidence(["Other text.", marked], k=1) == (0, 0)
    assert evidence(marked.replace("x.test/a_(b)", "x.te|st/a").split("|")) == (1, 1)
    assert evidence([SICK], [LEAVE, SICK]) == (0.5, 1)
    assert evidence([LEAVE.replace("5.5", "55"), LEAVE.replace("may", "may not")]) == (0, 0)
    assert evidence([f"Intro. {LEAVE[:30]}", f"Title: Leave\n{LEAVE[30:]} More."]) == (1, 1)
    assert 0.3 < evidence([f"Intro. {LEAVE[:30]}"])[0] < 0.6
    assert (evidence([]), evidence(["Text."], [])) == ((0, 0), (None, None))


@given(st.integers(12, 200), st.integers(0, 10), st.randoms(use_true_random=False))
def test_evidence_is_found_however_the_text_was_cut(size, overlap, random):
    text = f"Welcome to the firm. {LEAVE} Ask your manager first. {SICK} 年假可以结转到次年三月底。 That is all."
    chunks = [text[start : start + size + overlap] for start in range(0, len(text), size)]
    random.shuffle(chunks)
    assert evidence(chunks, [LEAVE, SICK, "年假可以结转到次年三月底。"])[0] == 1


def test_what_synth_reads_from_a_file_is_found_in_the_raw_file():
    for source, entry in ingest(SAMPLE_DOCS, "--include", "*.md", "--include", "*.html").items():
        quotes = [quote for span in split_sentences(entry["text"]) if (quote := span.of(entry["text"])).endswith(".")]
        assert evidence([(SAMPLE_DOCS / source).read_text(encoding="utf-8")], quotes) == (1, 1), source


def test_a_mismatch_that_an_excerpt_would_hide_is_shown():
    metric = se.ExactMatchMetric()
    metric.measure(case("Q", "one\ntwo", expected_output="one two"))
    assert metric.reason == r"From character 4, expected ' two', and got '\ntwo'."
