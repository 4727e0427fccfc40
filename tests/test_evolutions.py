"""Every label is earned."""

from collections import Counter

import pytest
from standin import opening
from support import DIRECT, generate, made_up_name, rejected, saved, write

from synth import CustomEvolution, Evolution, EvolutionConfig, Synthesizer

SEVEN = ["reasoning", "multi-context", "constrained", "concretizing", "comparative", "hypothetical", "in-breadth"]
HERON = {"pump.txt": "The Heron pump uses valve K2.", "valve.txt": "Valve K2 is replaced every 9 months."}


def test_all_seven_are_made_by_weight_and_each_is_put_to_the_critic_as_what_it_claims(standin, docs):
    standin.rewrite = lambda item: {
        "twist": "winter",
        "question": f"In winter, what of {' and '.join(map(opening, item.all('Fact')))}?",
        "answer": item["Fact"],
    }
    kinds_judged = {}
    standin.critic = lambda item: kinds_judged.update({item["Question"]: item["Kind"]}) or []
    weights = dict.fromkeys(SEVEN, 2) | {"hypothetical": 4}
    summary = generate(standin, docs, 16, "--evolutions", ",".join(f"{k}={w}" for k, w in weights.items())).json
    assert summary["kinds"] == weights
    assert len({(golden["evolutions"][0], kinds_judged[golden["input"]]) for golden in saved()}) == 7
    assert len(set(kinds_judged.values())) == 7
    assert all(len(golden["lineage"]) == 1 for golden in saved())


def test_in_breadth_sets_out_from_one_fact_and_is_backed_by_its_neighbour(standin, docs):
    standin.rewrite = lambda item: {"twist": "", "question": f"And {opening(item['Fact'])}?", "answer": item["Fact"]}
    seen = []
    standin.critic = lambda item: seen.append(item["First question"]) or []
    generate(standin, docs, 4, "--evolutions", "in-breadth")
    for golden in saved():
        (evidence,) = golden["evidence"]
        assert opening(evidence["quote"]) in golden["input"]
        assert opening(evidence["quote"]) not in golden["lineage"][0]
        assert golden["lineage"][0] in seen


def test_a_chain_keeps_every_step_in_its_lineage(standin, docs):
    generate(standin, docs, 12, "--evolutions", "direct,reasoning,constrained,multi-context", "--num-evolutions", 3)
    for golden in saved():
        assert len(golden["evolutions"]) in (0, 3)
        assert "multi-context" not in golden["evolutions"][1:]
        if golden["evolutions"]:
            assert [wording.count("In winter") for wording in [*golden["lineage"], golden["input"]]] == [0, 1, 2, 3]
    assert Counter(len(golden["evolutions"]) for golden in saved()) == {0: 3, 3: 9}


@pytest.mark.parametrize("check", ["supported", "agrees", "right_kind", "hides_answer"])
def test_a_rewrite_that_drifts_falls_back_to_the_last_good_wording_and_loses_its_label(standin, docs, check):
    standin.critic = lambda item: [check] if item["Question"].count("In winter") > 1 else []
    result = generate(standin, docs, 3, "--evolutions", "hypothetical", "--num-evolutions", 3, "--scenario", "a fitter")
    assert (result.code, result.json["rejected"]) == (0, {})
    for golden in saved():
        assert golden["evolutions"] == ["hypothetical"]
        assert golden["input"].startswith("hey, In winter, What")
        assert len(golden["lineage"]) == 2


def test_no_rewrites_makes_every_question_direct(standin, docs):
    assert generate(standin, docs, 5, "--num-evolutions", 0).json["kinds"] == {"direct": 5}


def test_a_custom_evolution_from_the_settings_file_joins_the_mix_and_is_checked(standin, docs):
    write("synth.toml", '[custom_evolution]\nNegated = "Ask what is not so, as in a = b, c; d."\n')
    assert generate(standin, docs, 12).json["kinds"]["negated"] == 2
    told = [call.prompt for call in standin.calls if "Ask what is not so, as in a = b, c; d." in call.prompt]
    assert ["examiner" in prompt for prompt in told] == [False, True]
    assert generate(standin, docs, 2, "-o", "only.jsonl", "--evolutions", "negated").json["kinds"] == {"negated": 2}


def test_a_custom_evolution_from_python(standin, docs):
    config = EvolutionConfig(evolutions={CustomEvolution("polite", "Ask it politely."): 1, "In-Breadth": 0})
    goldens = Synthesizer(standin.model, evolution_config=config).generate_goldens_from_docs(docs, num_goldens=2)
    assert [golden.evolutions for golden in goldens] == [["polite"]] * 2
    assert EvolutionConfig(evolutions={"Multi-context": 1}).evolutions == {Evolution.MULTICONTEXT: 1}


@pytest.mark.parametrize(
    ("args", "phrase"),
    [
        (["--custom-evolution", "reasoning=Think."], "built-in"),
        (["--custom-evolution", "no instruction"], "NAME=INSTRUCTION"),
        (["--custom-evolution", "a,b=Ask."], "letters, digits"),
        (["--num-evolutions", 99], "--num-evolutions"),
        (["--variation", "typos=0.8,terse=0.8"], "more than 1"),
        (["--variation", "shouting"], "'terse', 'typos' or 'emoji'"),
        (["--persona", "a fitter=0"], "--persona"),
        (["--scratch"], "one source"),
    ],
)
def test_a_wrong_recipe_is_refused_before_any_call(standin, docs, args, phrase):
    generate(standin, docs, 2, *args).assert_error(2, phrase)
    assert standin.calls == []


def script_the_heron(standin, question):
    for name, text in HERON.items():
        write(f"pumps/{name}", text)
    standin.rewrite = lambda item: {"twist": "K2", "question": question, "answer": "every 9 months"}
    standin.alone = lambda item: {"lacks": "", "needs_more": "Heron" in item["Question"] or "9" not in item["Text"]}


def test_g7_a_question_that_needs_both_chunks_is_multi_context_and_lists_both(standin):
    script_the_heron(standin, "How often is the Heron pump's valve replaced?")
    assert generate(standin, "pumps", 1, "--evolutions", "multi-context").code == 0
    (golden,) = saved()
    assert (
        sorted(golden["context"]) == sorted(evidence["quote"] for evidence in golden["evidence"]) == [*HERON.values()]
    )
    alone = [call.prompt for call in standin.calls if "needs_more" in call.prompt]
    assert sorted([text in prompt for text in HERON.values()] for prompt in alone) == [[False, True], [True, False]]


def test_g7_a_question_that_one_chunk_answers_is_not_though_both_are_cited(standin):
    script_the_heron(standin, "How often is valve K2 replaced?")
    result = generate(standin, "pumps", 1, "--evolutions", "multi-context")
    assert (result.code, list(result.json["rejected"])) == (1, ["wrong-kind"])
    assert "one passage alone answers it" in rejected()[0]["detail"]


def test_g7_evidence_from_one_chunk_is_never_multi_context(standin):
    script_the_heron(standin, "How often is the Heron pump's valve replaced?")
    standin.answer = lambda item: {"sentences": [1], "sentences_from_second": [], "answer": "That is valve K2."}
    assert list(generate(standin, "pumps", 1, "--evolutions", "multi-context").json["rejected"]) == ["wrong-kind"]


def test_an_unanswerable_golden_declines_and_has_no_evidence(standin, docs):
    generate(standin, docs, 6, "--evolutions", "unanswerable,direct", "--num-evolutions", 2)
    near_misses = [golden for golden in saved() if golden["evolutions"] == ["unanswerable"]]
    assert [(each["expected_output"], each["evidence"]) for each in near_misses] == [
        ("The documents do not say.", [])
    ] * 3
    assert all(golden["context"] and golden["source_file"] for golden in near_misses)


def test_a_near_miss_that_any_other_document_answers_is_dropped(standin):
    for number in range(30):
        write(f"docs/{number}.txt", f"The {made_up_name(number)} gate is oiled by the porter every {number + 2} days.")
    write("docs/links.md", "# See also\n\nThe turnstile deposit is 40 euros.")
    questions = iter(["How large is the turnstile deposit?", "Who painted the gate?"])
    standin.rewrite = lambda item: {"twist": "", "question": next(questions), "answer": ""}
    standin.critic = lambda item: ["unanswered"] if any("40 euros" in text for text in item.all("Text")) else []
    summary = generate(standin, "docs", 1, "--evolutions", "unanswerable", "--max-quality-retries", 0).json
    assert ([golden["input"] for golden in saved()], summary["rejected"]) == (
        ["Who painted the gate?"],
        {"wrong-kind": 1},
    )


def test_an_unanswerable_golden_declines_in_its_own_language(standin):
    write("ulotka.txt", "Bilet miesięczny kosztuje 120 złotych i jest ważny we wszystkich autobusach miejskich.")
    standin.rewrite = lambda item: {"twist": "", "question": "Gdzie można kupić bilet miesięczny?", "answer": ""}
    standin.restate = lambda item: {"sentence": "Dokumenty nie podają tej informacji." * ("Polish" in item.text)}
    generate(standin, "ulotka.txt", 1, "--evolutions", "unanswerable")
    assert saved()[0]["expected_output"] == "Dokumenty nie podają tej informacji."


def test_a_top_up_goes_first_to_documents_and_then_to_sections_with_no_golden(standin, docs):
    generate(standin, docs, 11, *DIRECT)
    write(
        docs / "new.md", "## Oars\n\nOars are kept in the shed.\n\n## Sails\n\nSails are dried in the loft by the crew."
    )
    write(docs / "manual-0.md", "A line that moves every offset.\n\n" + (docs / "manual-0.md").read_text())
    for count in (12, 20, 35):
        generate(standin, docs, count, *DIRECT)
    sections = [(golden["source_file"], golden["evidence"][0]["heading"]) for golden in saved()]
    assert sections[11][0] == "new.md"
    assert len(set(sections[:33])) == 33
