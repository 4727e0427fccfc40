"""`synth report` and `synth generate --dry-run`, which call no model."""

import itertools
from pathlib import Path

import lxml.html
import pytest
from support import DIRECT, SAMPLE_DOCS, generate, saved, synth, write, write_rows


def drawn(*args):
    assert synth("report", *args, "-o", "page.html").code == 0
    page = lxml.html.fromstring(Path("page.html").read_bytes())
    assert not page.xpath("//script | //*[@src or @href]")
    return {
        each.findtext("h2"): " ".join(" ".join(each.itertext()).split()) for each in page.xpath("//section | //body")
    }


def test_the_report_shows_coverage_kinds_rejections_and_the_cost_of_every_run(standin, docs):
    judged = itertools.count(1)
    standin.critic = lambda item: ["supported"] if next(judged) in (2, 3) else []
    for count in (4, 10):
        generate(standin, docs, count)
    write(docs / "unasked.md", "# Oars\n\nOars are kept in the shed by the slip.")
    page = drawn("goldens.jsonl", "--docs", docs)
    assert "Sections with a golden unasked.md 0 0 of 1 No golden yet: Oars" in page["Coverage"]
    assert "reasoning 3 30%" in page["Kinds"]
    assert all(step in page["Rejections"] for step in ("Candidates 12", "evidence 10 −2 unsupported", "repeat 10"))
    assert f"Model calls {len(standin.calls)} " in page["Cost"]
    assert saved()[0]["input"] in page["Samples"]


def test_markup_in_a_foreign_dataset_stays_text():
    markup = "<script>alert(1)</script><img src=x>"
    row = {"input": markup, "expected_output": markup, "source_file": markup, "evolutions": [markup]}
    write_rows("theirs.jsonl", [row, {"input": "Which boat sank?", "context": ["A boat left."]}])
    page = drawn("theirs.jsonl")
    assert markup in page["Coverage"]
    assert "no record" in page["Rejections"]
    assert "direct 50%" in page["Words shared with the evidence"]
    synth("report", "theirs.jsonl", "-o", "theirs.jsonl").assert_error(2, ".html")


def test_a_dry_run_gives_the_plan_that_a_real_run_follows_and_touches_nothing(standin, docs):
    plan = generate(standin, docs, 10, "--dry-run").json
    assert (standin.calls, list(Path().iterdir()), plan["usage"]["calls"]) == ([], [Path("docs")], 0)
    assert generate(standin, docs, 10).json["kinds"] == plan["kinds"]
    sources = [golden["source_file"] for golden in saved()]
    assert plan["documents"] == {source: sources.count(source) for source in sources}
    top_up = synth("generate", docs, "-n", 12, "--model", standin.model, "--dry-run")
    assert "Would add 2 goldens to the 10" in top_up.out


def test_a_dry_run_prices_a_known_model(docs):
    command = ("generate", docs, *DIRECT, "--dry-run", "--json")
    assert synth(*command, env={"OPENAI_API_KEY": "unused"}).json["estimate"]["cost_usd"] > 0
    assert synth(*command, "--model", "local").json["estimate"]["cost_usd"] == 0


@pytest.mark.parametrize("args", [("-n", 48), ("-n", 40, "--num-evolutions", 2, "--scenario", "a new mechanic")])
def test_on_the_meter_a_dry_run_is_within_a_quarter(meter, docs, args):
    command = ("generate", docs, SAMPLE_DOCS, *args, "--model", f"meter@{meter}", "--json")
    estimate, usage = synth(*command, "--dry-run").json["estimate"], synth(*command).json["usage"]
    for name in ("calls", "prompt_tokens", "completion_tokens"):
        assert estimate[name] == pytest.approx(usage[name], rel=0.25)


def test_a_peers_labels_and_paths_are_understood(docs):
    row = {"input": "Who?", "source_file": "docs/manual-1.md", "additional_metadata": {"evolutions": ["In-Breadth"]}}
    page = drawn(write_rows("theirs.jsonl", [row]), "--docs", docs)
    assert "in-breadth 1" in page["Kinds"]
    assert "1 of 4 documents" in page["Samples"]


def test_a_dataset_and_its_report_in_the_documents_folder_are_not_taken_for_documents(standin, docs):
    generate(standin, docs, 4, "-o", docs / "set.csv")
    assert synth("report", docs / "set.csv", "--docs", docs).code == 0
    plan = generate(standin, docs, 12, "-o", docs / "set.csv", "--dry-run").json
    assert set(plan["documents"]) == {f"manual-{number}.md" for number in range(4)}
