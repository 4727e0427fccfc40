import asyncio
import json
from pathlib import Path

import pytest
from standin import Script, failure
from support import generate, saved

from synth import Evolution, EvolutionConfig, FiltrationConfig, InputError, ProviderError, Synthesizer


def test_python_and_the_command_give_the_same_goldens_and_python_writes_no_file(standin, docs):
    synthesizer = Synthesizer(model=standin.model)
    goldens = synthesizer.generate_goldens_from_docs([docs], num_goldens=7)
    assert list(Path().iterdir()) == [Path("docs")]
    assert synthesizer.synthetic_goldens == goldens
    generate(standin, docs, 7)
    assert [golden.model_dump(mode="json") for golden in goldens] == saved()


def test_the_variables_that_name_models_for_the_command_name_them_here(standin, docs, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    monkeypatch.setenv("OPENAI_BASE_URL", standin.url)
    monkeypatch.setenv("SYNTH_MODEL", standin.model)
    monkeypatch.setenv("SYNTH_CRITIC", f"other@{standin.url}")
    Synthesizer().generate_goldens_from_docs(docs, num_goldens=1)
    assert {call.body["model"] for call in standin.calls} == {"scripted", "other"}


def test_it_works_inside_a_running_loop_and_when_awaited(standin, docs):
    synthesizer = Synthesizer(standin.model, evolution_config=EvolutionConfig(evolutions={Evolution.REASONING: 1}))

    async def both():
        plain = synthesizer.generate_goldens_from_docs(docs, num_goldens=2)
        synthesizer.synthetic_goldens.clear()
        return plain, await synthesizer.a_generate_goldens_from_docs(docs, num_goldens=2)

    plain, awaited = asyncio.run(both())
    assert plain == awaited
    assert [golden.evolutions for golden in plain] == [["reasoning"]] * 2


def test_without_a_count_the_documents_set_the_size(standin, docs):
    goldens = Synthesizer(standin.model).generate_goldens_from_docs([str(docs / "manual-0.md")], False, 2)
    assert [golden.expected_output for golden in goldens] == [None] * 6


def test_a_users_own_object_can_write_or_criticise(standin, docs):
    class Own:
        async def a_generate(self, prompt, schema):
            return json.dumps(Script().reply(schema.model_json_schema(), prompt.rpartition("User:\n")[2]))

    synthesizer = Synthesizer(Own(), filtration_config=FiltrationConfig(critic_model=standin.model))
    goldens = synthesizer.generate_goldens_from_docs(docs, num_goldens=5)
    assert [(golden.quality.generator, golden.quality.critic) for golden in goldens] == [("Own", "scripted")] * 5
    assert standin.calls
    assert not any("Fact:" in call.prompt for call in standin.calls)


def test_a_shortfall_is_logged_with_its_reasons(standin, docs, caplog):
    standin.critic = lambda item: ["supported"]
    synthesizer = Synthesizer(standin.model)
    assert synthesizer.generate_goldens_from_docs(docs, num_goldens=3) == []
    assert f"Only 0 of 3 goldens could be verified. Rejected: {len(synthesizer.rejections)} unsupported" in caplog.text


def test_a_stopped_run_keeps_its_goldens_and_resumes_from_its_output(standin, docs):
    standin.intercept = lambda call: len(standin.answered) >= 9 and failure(401, "revoked")
    synthesizer = Synthesizer(standin.model, async_mode=False)
    with pytest.raises(ProviderError, match="refused the key"):
        synthesizer.generate_goldens_from_docs(docs, num_goldens=20, output="goldens.jsonl")
    assert 0 < len(synthesizer.synthetic_goldens) == len(saved())
    standin.intercept = lambda call: None
    assert (
        len(synthesizer.generate_goldens_from_docs(docs, num_goldens=20, output="goldens.jsonl")) == len(saved()) == 20
    )


def test_bad_input_raises_a_clear_error(standin, docs):
    with pytest.raises(InputError, match="nowhere does not exist"):
        Synthesizer(standin.model).generate_goldens_from_docs("nowhere")
    with pytest.raises(InputError, match="number of goldens"):
        Synthesizer(standin.model).generate_goldens_from_docs(docs, num_goldens=0)
    with pytest.raises(InputError, match="a_generate"):
        Synthesizer(object()).generate_goldens_from_docs(docs)
