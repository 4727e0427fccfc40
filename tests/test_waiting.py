"""What keeps a run short: few calls in a row, side by side, and no needless loading."""

import subprocess
import sys
import zlib
from pathlib import Path

import pytest
from standin import opening
from support import DIRECT, generate, offer, saved, wait_until, write

from synth.generate.batch import in_batches
from synth.model.run import Slot


def test_an_evolved_golden_takes_three_calls_and_keeps_its_draft(standin, docs):
    summary = generate(standin, docs, 1, "--evolutions", "reasoning").json
    (golden,) = saved()
    assert summary["usage"]["calls"] == 3
    assert golden["input"] == f"In winter, {golden['lineage'][0]}"


@pytest.mark.parametrize(("count", "most", "size"), [(96, 8, 4), (192, 8, 6), (4096, 8, 8), (96, 2, 2), (96, 1, 1)])
def test_only_a_round_that_would_leave_the_provider_idle_is_cut_finer(count, most, size):
    slots = [Slot(number=number, kind="direct", anchors=[]) for number in range(count)]
    assert {len(batch) for batch in in_batches(slots, most)} == {size}


def rounds():
    return Path(".synth/goldens.jsonl.journal").read_bytes().count(b'"event":"planned"')


def reject_a_third(standin):
    standin.critic = lambda item: ["supported"] * (zlib.crc32(item["Question"].encode()) % 3 == 0)


def test_the_last_few_goldens_come_with_spares_that_save_rounds_and_serve_a_top_up(standin, docs):
    reject_a_third(standin)
    summary = generate(standin, docs, 48, *DIRECT).json
    assert (summary["written"], len(saved()), rounds()) == (48, 48, 3)
    assert summary["usage"]["calls"] == len(standin.calls)
    assert (generate(standin, docs, 49, *DIRECT).json["added"], rounds()) == (1, 3)


def test_a_run_stopped_among_its_spares_resumes_to_the_same_dataset(standin, docs):
    reject_a_third(standin)
    calls = generate(standin, docs, 48, *DIRECT, "-o", "unbroken.jsonl", "--no-cache").json["usage"]["calls"]
    generate(standin, docs, 48, *DIRECT, "--concurrency", 1, "--max-calls", calls - 8).assert_error(3, "limit of")
    assert rounds() == 3
    assert (generate(standin, docs, 48, *DIRECT).code, saved()) == (0, saved("unbroken.jsonl"))


def test_text_in_the_words_of_its_source_loads_no_language_classifier(standin):
    write("rules.txt", "This is the rule that you must follow. Visitor berths in Gdańsk cost 30 euros nightly.")
    offer(standin, "Visitor berths in Gdańsk cost, nightly?")
    run = (
        "import sys; from synth import Synthesizer, EvolutionConfig\n"
        "maker = Synthesizer(sys.argv[1], evolution_config=EvolutionConfig(num_evolutions=0))\n"
        "(golden,) = maker.generate_goldens_from_docs(['rules.txt'], num_goldens=1)\n"
        "print(golden.input[:14], 'py3langid' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", run, standin.model], text=True)
    assert printed.strip() == "Visitor berths False"


def test_a_foreign_question_that_borrows_names_is_still_caught_for_free(standin):
    write("rules.txt", "This is the rule that you must follow. Visitor Berths cost 30 euros nightly, paid on arrival.")
    offer(standin, "Wie viel kosten Visitor Berths pro Nacht und wann muss man bezahlen?")
    generate(standin, "rules.txt", 1, *DIRECT)
    assert not any("examiner" in call.prompt and "Wie viel" in call.prompt for call in standin.calls)
    assert any("Fault: the question is not in English" in call.prompt for call in standin.calls)


def test_a_repair_does_not_wait_for_the_verdict_on_the_rest_of_its_batch(standin, docs):
    offer(standin, "What is it, according to the text?")
    standin.repair = lambda item: {"question": f"What holds for {opening(item['Fact'])}?", "answer": item["Fact"]}

    def hold_the_critic(call):
        if "examiner" in call.prompt:
            wait_until(lambda: any("Fault:" in each.prompt for each in standin.calls))

    standin.intercept = hold_the_critic
    summary = generate(standin, docs, 2, *DIRECT).json
    assert (summary["written"], summary["rejected"], summary["usage"]["calls"]) == (2, {}, 6)
