"""Settings, help and errors."""

import subprocess
import sys
from pathlib import Path

import pytest
from support import generate, saved, synth, write


def test_help_loads_nothing_heavy():
    loaded = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "synth", "--help"], capture_output=True, text=True
    )
    assert all(command in loaded.stdout for command in ("generate", "ingest", "rejected"))
    assert not any(name in loaded.stderr for name in ("pydantic", "openai", "rich", "numpy", "langchain"))
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    ("args", "phrase"),
    [
        (["nowhere"], "nowhere does not exist"),
        (["empty"], "No documents in empty"),
        ([], "Name a folder"),
        (["docs", "-n", "0"], "-n"),
        (["docs", "--frobnicate"], "--frobnicate"),
        (["docs", "--evolutions", "tricky=1"], "'tricky'"),
        (["docs", "--evolutions", "reasoning=lots"], "--evolutions"),
        (["docs", "--evolutions", "reasoning=0"], "above 0"),
        (["docs", "--evolutions", "reasoning=nan"], "--evolutions"),
        (["docs", "--chunk-size", "3"], "--chunk-size"),
        (["docs", "--chunk-overlap", "250"], "overlap"),
        (["docs", "--encoding", "nope"], "'nope'"),
        (["docs", "--language", "Klingonese"], "Klingonese"),
        (["docs", "--timeout", "nan"], "--timeout"),
        (["docs", "-o", "goldens.pdf"], ".jsonl"),
        (["docs", "-o", "docs/manual-0.md/goldens.jsonl"], "manual-0.md"),
        (["docs", "--model", "gpt-6-luna"], "OPENAI_API_KEY"),
        (["docs", "--model", "azure:judge"], "AZURE_OPENAI_ENDPOINT"),
        (["docs", "--model", "m@127.0.0.1:9/v1"], "http://"),
        (["docs", "--model", "http://127.0.0.1:9/v1"], "needs a name"),
        (["docs", "--model", "local:missing.gguf"], "missing.gguf"),
    ],
)
def test_wrong_usage_is_one_line_and_exit_2(standin, docs, args, phrase):
    Path("empty").mkdir()
    synth("generate", *args, env={"SYNTH_MODEL": standin.model}).assert_error(2, phrase)
    assert standin.calls == []
    assert not Path("goldens.jsonl").exists()


@pytest.mark.parametrize(
    ("content", "phrase"),
    [
        ('{"input": "ok?"}\n{"input": ', "line 2"),
        ('{"answer": "x"}', "input"),
        ('{"format": 9, "input": "?"}', "format 9"),
    ],
)
def test_a_dataset_that_cannot_be_read_is_left_alone(standin, docs, content, phrase):
    write("goldens.jsonl", content)
    generate(standin, docs, 3).assert_error(2, "goldens.jsonl", phrase)
    assert Path("goldens.jsonl").read_text() == content


def test_flags_beat_variables_which_beat_the_project_file(standin, docs):
    write(
        "synth.toml",
        f'model = "{standin.model}"\nnum-goldens = 2\nevolutions = {{ constrained = 1 }}\nexclude = ["*-0.md"]',
    )
    counts = []
    for args, env in [((), {}), ((), {"SYNTH_NUM_GOLDENS": "4"}), (("-n", 7), {"SYNTH_NUM_GOLDENS": "4"})]:
        synth("generate", docs, *args, env=env)
        counts.append(len(saved()))
    assert counts == [2, 4, 7]
    assert all(golden["evolutions"] == ["constrained"] and golden["source_file"] != "manual-0.md" for golden in saved())
    assert synth("ingest", docs).code == 0


@pytest.mark.parametrize(
    ("content", "phrase"), [('modle = "local"', "Did you mean 'model'"), ("model = ", "not valid TOML")]
)
def test_a_wrong_project_file_is_refused(docs, content, phrase):
    write("synth.toml", content)
    synth("generate", docs).assert_error(2, "synth.toml", phrase)
