"""Chunking, screening and grouping."""

import base64
import json
import urllib.request

import pytest
from support import generate, ingest, public_data, write

from synth.ingest.sentences import split_sentences


def pieces(entry):
    return [entry["text"][chunk["start"] : chunk["end"]] for chunk in entry["chunks"]]


def test_d4_repeated_headings_and_unspaced_text_lose_nothing():
    write(
        "docs/guide.md",
        "For faults see Warranty below.\n\n# Bikes\n\n## Warranty\n\nFrames last.\n\n"
        "# Boats\n\n## Warranty\n\nHulls last.",
    )
    sentences = [f"第{number}号の水槽は毎週月曜日に点検されます。" for number in range(120)]
    write("docs/ja.txt", "".join(sentences))
    guide, japanese = ingest("docs").values()
    assert [chunk["heading"] for chunk in guide["chunks"]] == [None, "Bikes > Warranty", "Boats > Warranty"]
    assert pieces(guide) == [
        "For faults see Warranty below.",
        "Bikes\n\nWarranty\n\nFrames last.",
        "Boats\n\nWarranty\n\nHulls last.",
    ]
    assert "".join(pieces(japanese)) == "".join(sentences)
    assert all(piece.endswith("。") and len(piece.encode()) <= 1024 for piece in pieces(japanese))


def test_a_heading_stays_with_its_text_and_a_code_block_stays_whole():
    code = "\n\n".join(f"def step_{number}():\n    return {number}" for number in range(6))
    write(
        "a.md",
        f"# Setup\n\n{'The tool runs on any machine. ' * 13}\n\n```python\n{code}\n```\n\nThat is all there is to it.",
    )
    found = pieces(ingest("a.md", "--chunk-size", 128)["a.md"])
    assert found[0].startswith("Setup\n\nThe tool")
    assert any(code in piece for piece in found)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Ode paid $3.50, e.g. for tea.", "Was it U.S. tea?", "“Yes.”", "See v1.2 of it."],
        ["水槽は毎週点検する。", "「本当ですか？」", "はい。"],
        ["पंप हर दिन जाँचा जाता है।", "वाल्व नया है।"],
        ["هل المتحف مفتوح؟", "نعم، كل يوم."],
        ["A line that was wrapped by its editor, as many are, at about\nSeventy columns.", "It goes on."],
    ],
)
def test_sentences_in_any_script(sentences):
    text = ("" if "。" in sentences[0] else " ").join(sentences)
    assert [span.of(text) for span in split_sentences(text)] == sentences


def test_an_encoding_sets_the_size_in_its_own_tokens():
    write("bytes.tiktoken", "\n".join(f"{base64.b64encode(bytes([byte])).decode()} {byte}" for byte in range(256)))
    write("a.txt", "The valve is tested weekly <|endoftext|>. " * 40)
    sizes = [
        len(piece) for piece in pieces(ingest("a.txt", "--encoding", "bytes.tiktoken", "--chunk-size", 100)["a.txt"])
    ]
    assert 50 < min(sizes) <= max(sizes) <= 100


def test_contents_links_and_boilerplate_are_set_aside():
    footer = "## Legal\n\nThis page is for staff only and is reviewed every year."
    for name in "abc":
        write(f"docs/{name}.md", f"# Pump {name}\n\nPump {name} is tested every 3 days.\n\n{footer}")
    write("docs/toc.txt", "\n".join(f"Chapter {number} ........ {number * 7}" for number in range(9)))
    write("docs/urls.txt", "\n".join(f"Docs: https://example.org/manual/part-{number}" for number in range(9)))
    write(
        "docs/index.md",
        "# Pages\n\n" + "\n".join(f"- [All about the pump called {name}]({name}.md)" for name in "abcd"),
    )
    screened = {source: [chunk["screened"] for chunk in entry["chunks"]] for source, entry in ingest("docs").items()}
    assert screened == {
        **{f"{name}.md": [None, "boilerplate"] for name in "abc"},
        "toc.txt": ["contents"],
        "urls.txt": ["links"],
        "index.md": ["links"],
    }


@pytest.fixture
def unspaced():
    write("docs/a.txt", "苍鹭水泵使用青铜阀门，每天抽水三百吨。")
    write("docs/b.txt", "图书馆星期一闭馆，读者可以在网上续借。")
    write("docs/c.txt", "青铜阀门每九个月更换一次，由维修队负责。")
    write("docs/d.txt", "读者遗失借书证，须到图书馆前台挂失。")


def best_links(*args):
    return {source[0]: entry["chunks"][0]["links"][0]["source"][0] for source, entry in ingest("docs", *args).items()}


def test_chunks_link_across_files_in_a_language_without_spaces(unspaced):
    assert best_links() == {"a": "c", "c": "a", "b": "d", "d": "b"}


def test_an_embedder_decides_the_links_and_is_paid_once(standin, unspaced):
    def embeddings(call):
        vectors = [[1.0, 0.1] if text[0] in "苍图" else [0.1, 1.0] for text in call.body["input"]]
        return 200, {"data": [{"index": at, "embedding": vector} for at, vector in enumerate(vectors)][::-1]}, {}

    standin.intercept = embeddings
    for _ in range(2):
        assert best_links("--embedder", standin.model) == {"a": "b", "b": "a", "c": "d", "d": "c"}
    assert [call.path for call in standin.calls] == ["/v1/embeddings"]


def test_generation_counts_its_embedder(standin, docs, meter):
    summary = generate(standin, docs, 4, "--evolutions", "multi-context", "--embedder", f"vectors@{meter}").json
    with urllib.request.urlopen(f"{meter}/stats") as reply:
        assert json.load(reply)["embedding_calls"] == summary["usage"]["calls"] - len(standin.calls) == 1
    assert summary["kinds"] == {"multi-context": 4}


def test_true_partners_are_among_the_top_three_links_more_often_than_by_plain_tf_idf():
    rows = [json.loads(line) for line in public_data("multihop.jsonl").read_bytes().splitlines()]
    passages = {f"{row['id']}/{side}": text for row in rows for side, text in enumerate(row["passages"])}
    write("pool.json", json.dumps([{"id": key, "text": text} for key, text in passages.items()]))
    links = {
        key: [link["source"] for link in entry["chunks"][0]["links"]]
        for key, entry in ingest("--chunks", "pool.json").items()
    }
    assert sum(f"{key[:-1]}{1 - int(key[-1])}" in found for key, found in links.items()) > 0.62 * len(passages)


def test_what_versions_of_a_document_share_is_used_once():
    for version in "123":
        parts = (f"# {name}\n\nThe {name} pump is tested every week." for name in ("north", "south", f"new {version}"))
        write(f"docs/v{version}.md", "\n\n".join(parts))
    screened = [[chunk["screened"] for chunk in entry["chunks"]] for entry in ingest("docs").values()]
    assert screened == [[None, None, None], ["repeat", "repeat", None], ["repeat", "repeat", None]]
