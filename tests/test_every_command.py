"""What holds for all the commands alike."""

import os
import re
import shlex
import subprocess
from collections import defaultdict
from pathlib import Path

import click
import pytest
from click.shell_completion import ShellComplete
from support import COMMAND, saved, synth, write, write_rows

from synth.cli.main import synth as root

FACT = "押金 is 14 €."
ROW = {"input": "Wie viel kostet’s?", "actual_output": FACT, "expected_output": "14 € " * 40}
SCORE = ("eval", "rows.jsonl", "--metric", "exact_match")
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def contexts(ctx=None):
    ctx = ctx or click.Context(root, info_name="synth", terminal_width=80)
    yield ctx
    for name in ctx.command.list_commands(ctx) if isinstance(ctx.command, click.Group) else []:
        yield from contexts(click.Context(ctx.command.get_command(ctx, name), ctx, name))


def completions(line):
    *args, typed = line.split(" ")
    return ShellComplete(root, {}, "synth", "_SYNTH_COMPLETE").get_completions(args, typed)


def test_each_help_fits_80_columns_and_has_examples_that_parse():
    for ctx in contexts():
        page = ctx.get_help()
        assert max(map(len, page.splitlines())) <= 80, ctx.command_path
        assert all(each.help for each in ctx.command.params if isinstance(each, click.Option)), ctx.command_path
        examples = re.findall(r"(?m)^    (synth [^|\n]*)", page)
        assert any(example.startswith(ctx.command_path) for example in examples), ctx.command_path
        if not isinstance(ctx.command, click.Group):
            for example in examples:
                ctx.command.make_context(ctx.info_name, shlex.split(example.removeprefix(ctx.command_path)), ctx.parent)


def test_an_option_takes_the_same_values_wherever_it_is():
    shapes = defaultdict(set)
    for ctx in contexts():
        for option in (each for each in ctx.command.params if isinstance(each, click.Option)):
            limits = [getattr(option.type, name, None) for name in ("min", "max", "choices")]
            shapes[max(option.opts, key=len)].add((option.is_flag, option.multiple, type(option.type), *limits))
    assert [flag for flag, found in shapes.items() if len(found) > 1] == []


def test_every_path_completes_and_so_do_names_even_beside_a_broken_project_file():
    write("synth.toml", "model = ")
    for ctx in contexts():
        for param in ctx.command.params:
            is_path = re.match(r"\[?(FILE|DIR|RUN|PATHS|SHEET|PAGE|PATH\])", param.make_metavar(ctx))
            if is_path and param.name != "path":  # which is inside a repo
                assert [item.type for item in param.shell_complete(ctx, "")] == ["file"], (ctx.command_path, param)
    names = {
        "gen": "generate",
        "test r": "run",
        "eval --jud": "--judge",
        "eval a --metric faithf": "faithfulness",
        "calibrate a --metric faithf": "faithfulness",
        "metrics faithf": "faithfulness",
        "rejected a --reason dup": "duplicate",
        "redteam --technique rot": "rot13",
    }
    assert {line: " ".join(item.value for item in completions(line)) for line in names} == names


def test_the_completion_script_works_in_bash():
    script = synth("completion", "bash").out
    press_tab = 'COMP_WORDS=(synth pus); COMP_CWORD=1; _synth_completion synth; echo "${COMPREPLY[@]}"'
    path = os.pathsep.join([str(Path(COMMAND[0]).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-c", f"{script}\n{press_tab}"], env=os.environ | {"PATH": path}, capture_output=True
    )
    assert done.stdout == b"push\n"


@pytest.mark.parametrize(
    ("args", "fix"),
    [
        (["genrate"], "Did you mean 'generate'?"),
        (["test", "run", "--repeat", "0"], "See synth test run --help."),
        (["compare", "a.json", "b.json"], "Check the path."),
        ([*SCORE, "--min-pass-rate", "nan"], "See synth eval --help."),
    ],
)
def test_an_error_names_its_fix(args, fix):
    synth(*args).assert_error(2, fix)


def test_an_option_that_is_no_setting_is_named_as_such():
    write("synth.toml", 'docs = "docs"')
    synth("check", "goldens.jsonl").assert_error(2, "give --docs on the command line")


def test_output_is_plain_and_narrow_in_a_pipe_and_files_stay_utf8_in_any_locale():
    write_rows("rows.jsonl", [ROW])
    write("docs/préis.md", f"# Gebühr\n\n{FACT}")
    lines = [
        (*SCORE, "-o", "run.json"),
        ("ingest", "docs", "--show-chunks"),
        ("metrics",),
        ("convert", "rows.jsonl", "a.yaml"),
    ]
    results = [synth(*line, env=ASCII_LOCALE | {"COLUMNS": "80"}) for line in lines]
    assert [result.code for result in results] == [1, 0, 0, 0]
    assert not any("\x1b" in result.out + result.err for result in results)
    assert all(len(line) <= 80 and line == line.rstrip() for line in results[2].out.splitlines()[:-1])
    assert all(FACT in Path(name).read_text("utf-8") for name in ("run.json", "a.yaml"))


def test_no_color_is_heeded():
    write_rows("rows.jsonl", [ROW])
    shown = [synth(*SCORE, env={"FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": wish}).out for wish in ("", "1")]
    assert [bool(re.search(r"\x1b\[(\d+;)*3\dm", out)) for out in shown] == [True, False]


def test_a_reader_that_leaves_early_costs_neither_the_work_nor_the_exit_code():
    write_rows("rows.jsonl", [ROW | {"expected_output": FACT}])
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, *SCORE, "-o", "run.json", "--html", "run.html"], stdout=writer, stderr=writer)
    os.close(writer)
    assert (done.returncode, saved("run.json")[0]["summary"]["passed"]) == (0, 1)


def test_an_output_replaces_an_earlier_one_and_nothing_else():
    write_rows("rows.jsonl", [ROW])
    outputs = {"-o": "run.json", "--html": "run.html", "--junit": "run.xml", "--markdown": "run.md"}
    write("run.md", "")
    assert [synth(*SCORE, *(word for pair in outputs.items() for word in pair)).code for _ in range(2)] == [1, 1]
    own = write("own.html", "<title>Mine</title>")
    for line in [*((*SCORE, flag) for flag in outputs), ("report", "rows.jsonl", "-o")]:
        synth(*line, own).assert_error(2, "would overwrite own.html")
    assert own.read_text() == "<title>Mine</title>"
    synth(*SCORE, "--html", "new", "--junit", "./new").assert_error(2, "which this run also uses")
    synth(*SCORE, "-o", "rows.jsonl/run.json").assert_error(2, "not a folder")


def test_an_output_may_be_a_named_pipe():
    write_rows("rows.jsonl", [ROW])
    os.mkfifo("summary")
    with open(os.open("summary", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        synth(*SCORE, "--markdown", "summary")
        assert (Path("summary").is_fifo(), b"Failed" in pipe.read()) == (True, True)
