"""Personas, example questions and surface variation."""

import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DIRECT, generate, saved, write, write_rows

from synth.generate.voice import Voice
from synth.model.config import Variation


def test_personas_share_the_questions_by_weight_and_reach_writer_and_critic(standin, docs):
    write("synth.toml", '[persona]\n"a new fitter, x = y" = 3\n"an auditor" = 1\n')
    standin.style = lambda item: {"question": f"As {item['This user']}: {item['Question']}"}
    judged = {}
    standin.critic = lambda item: judged.update({item["Question"]: item["This user"]}) or []
    generate(standin, docs, 24, *DIRECT)
    personas = Counter(golden["additional_metadata"]["persona"] for golden in saved())
    assert personas == pytest.approx({"a new fitter, x = y": 18, "an auditor": 6}, abs=1)
    assert all(golden["input"].startswith(f"As {judged[golden['input']]}: ") for golden in saved())


def test_real_questions_are_imitated_from_a_text_file_or_a_dataset(standin, docs):
    real = ["pump borked, now what", "où est le filtre ?", "gasket pls", "seal leaking!!"]
    write("real.txt", "\r\n\r\n".join(real).encode("utf-16"))
    write_rows("real.jsonl", [{"input": question} for question in real])
    for name in ("real.txt", "real.jsonl"):
        shown = []
        standin.style = lambda item, shown=shown: shown.append(item.text) or {"question": item["Question"].lower()}
        assert generate(standin, docs, 6, *DIRECT, "--examples", name, "-o", f"{name}.json", "--no-cache").code == 0
        assert [sum(question in text for question in real) for text in shown] == [3] * 6
        assert all(question in "".join(shown) for question in real)


def test_variation_is_opt_in_and_the_critic_judges_the_rough_wording(standin, docs):
    standin.style = lambda item: {"question": item["Question"].removeprefix("What is known about ")[:-1]}
    judged = []
    standin.critic = lambda item: judged.append(item["Question"]) or []
    generate(standin, docs, 20, *DIRECT, "--variation", "terse=0.25,typos=0.25,Emoji=0.25")
    by_variation = {}
    for golden in saved():
        assert golden["input"] in judged
        by_variation.setdefault(golden["additional_metadata"].get("variation"), []).append(golden)
    assert all(4 <= len(by_variation[name]) <= 6 for name in (None, "terse", "typos", "emoji"))
    assert all(golden["input"] == golden["lineage"][0] for golden in by_variation[None])
    assert all(golden["input"] != golden["lineage"][0] for golden in by_variation["typos"])
    assert not any(golden["input"].isascii() for golden in by_variation["emoji"])
    assert not any(golden["input"].startswith("What") for golden in by_variation["terse"])


@given(st.text(st.sampled_from("abcdeé KZ19?.@/-"), max_size=80), st.integers(), st.sampled_from(Variation))
def test_rough_typing_is_repeatable_and_leaves_names_and_numbers_alone(question, seed, variation):
    typed = Voice(variation=variation).typed(question, seed)
    assert typed == Voice(variation=variation).typed(question, seed)
    particulars = r"\w*[A-Z\d]\w*"
    assert re.findall(particulars, typed) == re.findall(particulars, question)
