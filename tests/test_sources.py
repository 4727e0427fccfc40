"""Goldens from contexts, from goldens and from scratch, single or conversational."""

import asyncio
from collections import Counter
from pathlib import Path

import pytest
from support import DIRECT, generate, ingest, made_up_name, saved, synth

from synth import (
    ContextConstructionConfig,
    ConversationalGolden,
    ConversationalStylingConfig,
    Evolution,
    EvolutionConfig,
    Golden,
    InputError,
    StylingConfig,
    Synthesizer,
)
from synth.dataset.files import load_goldens


def chunk(number, sentences=3):
    names = (made_up_name(number * 10 + at) for at in range(sentences))
    return " ".join(f"The {name} lift carries {at + number + 4} people at most." for at, name in enumerate(names))


CONTEXTS = [[chunk(1), "Each lift is greased by the porter on Mondays."], [chunk(3, 9)], [chunk(4), " ", chunk(1)]]


def test_each_context_gives_its_own_share_and_keeps_its_source(standin):
    sources = ["a.md", None, "a.md"]
    goldens = Synthesizer(standin.model).generate_goldens_from_contexts(CONTEXTS, source_files=sources)
    assert Counter(CONTEXTS.index(golden.context) for golden in goldens) == {0: 2, 1: 2, 2: 2}
    for golden in goldens:
        assert golden.source_file == sources[CONTEXTS.index(golden.context)]
        assert all(each.start is None and each.quote in " ".join(golden.context) for each in golden.evidence)
    assert any(golden.evolutions == ["multi-context"] for golden in goldens)


def test_a_context_that_fails_does_not_push_the_others_past_their_limit(standin):
    standin.critic = lambda item: ["supported"] if item["Text"] in CONTEXTS[1][0] else []
    assert len(Synthesizer(standin.model).generate_goldens_from_contexts(CONTEXTS)) == 4
    assert len(Synthesizer(standin.model).generate_goldens_from_contexts(CONTEXTS, num_goldens=6)) == 6


def test_from_goldens_asks_other_things_of_the_same_contexts(standin, docs):
    generate(standin, docs, 4, *DIRECT, "-o", "seeds.jsonl")
    result = synth("generate", "--from-goldens", "seeds.jsonl", "-n", 8, "--model", standin.model, *DIRECT)
    seeds = {tuple(golden["context"]): golden for golden in saved("seeds.jsonl")}
    assert (result.code, len(saved())) == (0, 8)
    texts = ingest(docs)
    for golden in saved():
        seed = seeds[tuple(golden["context"])]
        assert golden["source_file"] == golden["evidence"][0]["source"] == seed["source_file"]
        assert golden["evidence"][0]["quote"] != seed["evidence"][0]["quote"]
        assert all(
            texts[each["source"]]["text"][each["start"] : each["end"]] == each["quote"] for each in golden["evidence"]
        )


def test_goldens_with_no_context_are_examples_for_new_ones(standin):
    seeds = [Golden(input="Can I pause my gym membership?"), Golden(input="Is the sauna open on Sundays?")]
    goldens = Synthesizer(standin.model).generate_goldens_from_goldens(seeds, max_goldens_per_golden=3)
    assert [golden.additional_metadata for golden in goldens] == [{"grounded": False}] * 6
    assert seeds[0].input in standin.calls[0].prompt


def test_from_scratch_is_marked_as_not_grounded_and_leaves_multi_context_out(standin):
    result = synth("generate", "--scratch", "--task", "a gym's help desk", "-n", 16, "--model", standin.model, "--json")
    assert result.json["kinds"] == {"reasoning": 6, "constrained": 6, "direct": 4}
    for golden in saved():
        assert (golden["expected_output"], golden["context"], golden["evidence"]) == (None, None, [])
        assert golden["additional_metadata"] == {"grounded": False}
        assert "supported" not in golden["quality"]["checks"]
    synth("generate", "--scratch", "-o", "b.jsonl", "--model", standin.model).assert_error(2, "scenario")


@pytest.mark.parametrize("source", ["docs", "contexts", "goldens", "scratch"])
@pytest.mark.parametrize("conversational", [False, True])
def test_each_source_gives_both_sorts_of_golden_plain_or_awaited(standin, docs, source, conversational):
    given = {"docs": [[docs]], "contexts": [CONTEXTS], "goldens": [[Golden(input="Which?", context=CONTEXTS[1])]]}
    synthesizer = Synthesizer(
        standin.model,
        styling_config=StylingConfig(scenario="a fitter"),
        conversational_styling_config=ConversationalStylingConfig(scenario_context="a yard", scenario_format="terse"),
    )
    name = f"generate_{'conversational_' * conversational}goldens_from_{source}"
    goldens = getattr(synthesizer, name)(*given.get(source, []), num_goldens=3)
    more = asyncio.run(getattr(synthesizer, f"a_{name}")(*given.get(source, []), num_goldens=3))
    assert len({golden.question for golden in goldens + more}) == 6
    kept = synthesizer.synthetic_conversational_goldens if conversational else synthesizer.synthetic_goldens
    assert kept == goldens + more
    assert [type(golden) for golden in goldens] == [ConversationalGolden if conversational else Golden] * 3
    assert all(bool(golden.answer) == bool(golden.evidence) == (source != "scratch") for golden in goldens)
    assert ("a yard" in "".join(call.prompt for call in standin.calls)) == conversational
    assert list(Path().iterdir()) == [Path("docs")]


def test_conversations_are_checked_as_scenarios_and_keep_to_their_own_file(standin, docs):
    judged = []
    standin.critic = lambda item: judged.append((item["Question"], "has_goal" in item.shape)) or []
    assert generate(standin, docs, 4, "--conversations", "--persona", "an impatient skipper").code == 0
    for golden in saved():
        assert (golden["scenario"], True) in judged
        assert golden["persona"]["characteristics"] == "an impatient skipper"
        assert golden["expected_outcome"]
        assert "input" not in golden
    assert generate(standin, docs, 6, "--conversations").json["added"] == 2
    assert saved()[-1]["persona"]["characteristics"] == "a calm fitter"
    generate(standin, docs, 8).assert_error(2, "holds conversations")


@pytest.mark.parametrize("file_type", ["json", "jsonl", "csv"])
def test_save_as_and_to_pandas_hold_what_was_made(standin, file_type):
    synthesizer = Synthesizer(standin.model)
    with pytest.raises(InputError, match="no goldens yet"):
        synthesizer.save_as(file_type, "out")
    goldens = synthesizer.generate_goldens_from_contexts(CONTEXTS, include_expected_output=False)
    assert load_goldens(Path(synthesizer.save_as(file_type, "out/deep", "mine"))) == goldens
    assert Path(synthesizer.save_as(file_type=file_type, directory="out", quiet=True)).suffix == f".{file_type}"
    with pytest.raises(InputError, match="no dots"):
        synthesizer.save_as(file_type, "out", "mine.json")
    frame = synthesizer.to_pandas()
    assert list(frame["input"]) == [golden.input for golden in goldens]
    assert frame["expected_output"].isna().all()
    assert frame["actual_output"].isna().all()


def test_deepevals_context_settings_are_kept_or_said_to_have_no_effect(standin, docs, caplog):
    mix = EvolutionConfig(evolutions={Evolution.MULTICONTEXT: 1, Evolution.REASONING: 1}, num_evolutions=1)
    synthesizer = Synthesizer(standin.model, True, 100, None, mix, None, None, True)
    config = ContextConstructionConfig(max_context_length=1, context_quality_threshold=0.7, max_retries=3)
    goldens = synthesizer.generate_goldens_from_docs([docs], True, 2, config, num_goldens=4)
    assert [golden.evolutions for golden in goldens] == [["reasoning"]] * 4
    assert "context_quality_threshold, max_retries: no effect" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ({"contexts": ["a chunk, not a list of them"]}, "list of strings"),
        ({"contexts": [[" "]]}, "any text"),
        ({"contexts": CONTEXTS, "source_files": ["a.md"]}, "3 contexts but 1"),
        ({"contexts": CONTEXTS, "max_goldens_per_context": 0}, "max_goldens_per_context"),
        ({"contexts": CONTEXTS, "num_goldens": 2.5}, "whole number"),
    ],
)
def test_bad_contexts_are_refused_by_name(standin, arguments, phrase):
    with pytest.raises(InputError, match=phrase):
        Synthesizer(standin.model).generate_goldens_from_contexts(**arguments)


def test_every_chunk_of_a_given_context_is_tried_alone(standin):
    standin.alone = lambda item: {"lacks": "", "needs_more": "All of it" not in item["Text"]}
    synthesizer = Synthesizer(standin.model, evolution_config=EvolutionConfig(evolutions={"multi-context": 1}))
    assert synthesizer.generate_goldens_from_contexts([CONTEXTS[0]], num_goldens=1)
    assert not synthesizer.generate_goldens_from_contexts([[*CONTEXTS[0], "All of it."]], num_goldens=1)


def test_a_question_that_was_repaired_before_its_styling_is_styled_all_the_same(standin, docs):
    standin.rewrite = lambda item: {"twist": "", "question": item["Draft"], "answer": item["Fact"]}
    standin.repair = lambda item: {"question": f"In winter, {item['Question']}", "answer": item["Fact"]}
    generate(standin, docs, 2, "--conversations", "--evolutions", "reasoning")
    assert [golden["scenario"][:39] for golden in saved()] == ["A fitter wants to know this: In winter,"] * 2
