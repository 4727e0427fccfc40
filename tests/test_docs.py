"""The manual's examples run, and what it names exists."""

import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import urllib.request
from pathlib import Path

import click
import pytest
from batch_api import BatchApi
from markdown_it import MarkdownIt
from reviewing import Review, as_a_git_user, git
from standin import StandIn
from support import ROOT, saved, start, synth, write, write_manuals, write_rows

from synth.cli.main import synth as commands
from synth.llm.endpoints import OPENAI_WRITER

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = [page for page in PAGES if page.name != "benchmarks.md"]
NOT_RUN = {
    r"make ": "it sets up an environment, and runs the embedded model or these tests",
    r"pip install ": "it needs the network",
    r"dask |synth .* --cluster tcp://": "it needs other machines",
    r"synth .* --cluster local": "it takes every core, and test_cluster.py starts one",
}
FLAGS_OF_LLAMA_AND_PYTEST = {"--ctx-size", "--synth", "--synth-args"}
EXAMPLE_HOST = "https://bot.example.com"
EXAMPLE_IDS = ("g_3f9c1a7be2", "g_81c0d2aa41")
MY_APP = """
from pathlib import Path

def retrieve(question):
    return [file.read_text() for file in sorted(Path("docs").iterdir())]

def reply(question, chunks):
    return "The yard crew inspects the pumps."
"""
invent = runpy.run_path(str(ROOT / "benchmarks" / "tools" / "meter.py"))["invent"]


class Everyone(StandIn):
    """The scripted writer, a critic and judge that approve of anything, and an application on HTTP."""

    def content(self, call):
        if call.body["model"] == OPENAI_WRITER and "response_format" in call.body:
            return super().content(call)
        return invent(call.body, "0", False)["choices"][0]["message"]["content"]

    def intercept(self, call):
        if call.path == "/ask":
            assert (call.headers["authorization"], set(call.body)) == ("Bearer token", {"question", "top_k"})
            sources = [{"text": file.read_text()} for file in sorted(Path("docs").iterdir())]
            return 200, {"answer": "The yard crew inspects the pumps.", "sources": sources}, {}
        return None


@pytest.fixture
def server(clean_room, monkeypatch):
    """It stands where OpenAI would, so the examples run as written and no default starts the embedded model."""
    model = Everyone()
    api = BatchApi(model)
    for name, value in {**api.env, "BOT_TOKEN": "token", "BROWSER": "true"}.items():
        monkeypatch.setenv(name, value)
    yield model
    api.close()
    model.close()


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    return tmp_path_factory.mktemp("manual") / "project"


@pytest.fixture
def project(server, template, tmp_path, monkeypatch):
    """A git repo with the documents, datasets and application that the pages take for granted."""
    if not template.exists():
        make_project(draft := tmp_path / "draft")
        shutil.move(draft, template)
    monkeypatch.chdir(shutil.copytree(template, tmp_path / "project"))
    as_a_git_user(monkeypatch, tmp_path)
    git("init")
    git("commit", "--allow-empty", "-m", "Begin")
    git("clone", "--bare", ".", tmp_path / "origin.git")
    git("remote", "add", "origin", tmp_path / "origin.git")


def make_project(folder):
    write_manuals(folder / "docs")
    done = synth("generate", "docs", "-n", 6, cwd=folder)
    assert done.code == 0, done.err
    goldens = saved(folder / "goldens.jsonl")
    for golden, name in zip(goldens, EXAMPLE_IDS, strict=False):
        golden["id"] = name
    write_rows(folder / "goldens.jsonl", goldens)
    answers = [
        each | {"actual_output": each["expected_output"], "retrieval_context": each["context"]} for each in goldens
    ]
    write_rows(folder / "answers.jsonl", answers)
    foreign = [{key: each[key] for key in ("input", "expected_output", "context")} for each in goldens]
    write(folder / "deepeval-goldens.json", json.dumps(foreign))
    write(folder / "my_app.py", MY_APP)
    write(folder / "my_bot.py", next(each.content for each in blocks(PAGES[0]) if file_of(each) == "my_bot.py"))


def tokens(page):
    parsed = MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))
    return [each for token in parsed for each in (token, *(token.children or ()))]


def blocks(page):
    return [token for token in tokens(page) if token.type == "fence"]


def spans(page):
    return [token.content for token in tokens(page) if token.type == "code_inline"]


def file_of(block):
    named = re.match(r"# (\S+\.\w+)\n", block.content) or re.fullmatch(r"\w+ (\S+)", block.info)
    return named and named[1]


def command_named(words):
    """The command that these words begin with, and the rest of them."""
    command, words = commands, list(words)
    while isinstance(command, click.Group) and words and not words[0].startswith("-"):
        name = words.pop(0)
        command = command.get_command(None, name)
        assert command, f"there is no command {name}"
    return command, words


def flags_of(command):
    own = {flag for option in command.params for flag in option.opts} | {"--help"}
    names = command.list_commands(None) if isinstance(command, click.Group) else ()
    return own.union(*(flags_of(command.get_command(None, name)) for name in names))


def run_line(line):
    program, *words = shlex.split(line, comments=True)
    if any(re.match(pattern, line) for pattern in NOT_RUN):
        if program == "synth":
            command, rest = command_named(words)
            command.make_parser(click.Context(command)).parse_args(rest)
        return
    assert program == "synth", f"run it, or list it in NOT_RUN: {line}"
    if words[0] == "review" and not {"--approve", "--reject", "--import"} & set(words):
        open_review(words)
    else:
        done = synth(*words)
        assert done.code == 0, f"{line}\n{done.out}{done.err}"


def open_review(words):
    with start(*words) as process:
        try:
            with urllib.request.urlopen(Review(process).url) as page:
                assert b"<title>" in page.read()
        finally:
            process.kill()
    assert synth("review", words[1], "--approve", EXAMPLE_IDS[0]).code == 0  # as its reader would have


def run_python(*args):
    done = subprocess.run([sys.executable, *args], capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr


def by_name(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@by_name([page for page in MANUAL if blocks(page)])
def test_the_examples_run(page, project, server):
    for block in blocks(page):
        if name := file_of(block):
            write(name, block.content.replace(EXAMPLE_HOST, server.origin))
            if name == "synth.toml":
                run_line("synth generate docs/ --dry-run")
        elif block.info == "python":
            run_python("-c", block.content)
        else:
            assert block.info == "sh", f"name the file that holds this:\n{block.content}"
            for line in filter(None, block.content.replace("\\\n", "").splitlines()):
                run_line(line)


@by_name(MANUAL)
def test_the_commands_and_flags_in_the_text_exist(page):
    everywhere = flags_of(commands) | FLAGS_OF_LLAMA_AND_PYTEST
    for span in spans(page):
        is_command = re.match(r"synth [a-z]", span)
        known = flags_of(command_named(span.split()[1:])[0]) if is_command else everywhere
        assert set(re.findall(r"(?<!\S)--[a-z][a-z-]*", span)) <= known, span


@by_name(PAGES)
def test_the_links_lead_somewhere(page):
    links = [token.attrGet("href") or token.attrGet("src") for token in tokens(page) if token.attrs]
    for link in filter(None, links):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            assert target.exists(), link
            assert not anchor or anchor in anchors(target), link


def anchors(page):
    found = tokens(page)
    headings = [found[place + 1].content for place, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"^\| \[.+?\]\(docs/(.+?)\)", PAGES[0].read_text(encoding="utf-8"), re.M))
    assert listed == {page.name for page in (ROOT / "docs").glob("*.md")}


def test_the_architecture_names_real_paths_and_every_package():
    named = {
        span
        for span in spans(ROOT / "docs" / "architecture.md")
        if re.match(r"(synth|evaluation|tests|benchmarks)/", span)
    }
    assert [path for path in named if not (ROOT / path).exists()] == []
    inits = [*ROOT.glob("synth/*/__init__.py"), *ROOT.glob("evaluation/synth_eval/*/__init__.py")]
    assert {f"{file.parent.relative_to(ROOT).as_posix()}/" for file in inits} <= named
