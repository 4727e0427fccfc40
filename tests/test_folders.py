"""Which files are read, and what becomes of the rest."""

import json
import os
import sqlite3
import subprocess
import zipfile
from pathlib import Path

import pytest
from pdfs import write_pdf
from support import SAMPLE_DOCS, generate, ingest, synth, write

from synth import InputError, Synthesizer
from synth.ingest import limits

FRENCH = (
    "Le café de la gare ouvre à sept heures en été. Les élèves préfèrent déjeuner à côté de la forêt.\n\n"
    "L’hôtel coûte 85 € la nuit, crème brûlée comprise. Où est la bibliothèque ? Ça dépend du maître d’œuvre.\n"
)


def fill(*names):
    for name in names:
        write(f"docs/{name}", f"This is the text of the file called {name}.")


def test_files_come_in_a_stable_order_whatever_the_case_of_their_extension():
    fill("b.TXT", "a/z.Md", "a.txt", "a/b/c.txt")
    assert list(ingest("docs")) == ["a/b/c.txt", "a/z.Md", "a.txt", "b.TXT"]
    assert list(ingest("docs/a/b", "docs/b.TXT", "docs/a")) == ["a/b/c.txt", "a/z.Md", "b.TXT"]
    assert list(ingest("docs/a/z.Md")) == ["z.Md"]


def test_include_and_exclude_globs():
    fill("a.md", "b.txt", "drafts/c.MD", "hr/d.MD", "hr/old/e.md")
    assert list(ingest("docs", "--include", "*.md", "--exclude", "drafts", "--exclude", "hr/old/*")) == [
        "a.md",
        "hr/d.MD",
    ]
    assert list(ingest("docs", "--include", "hr/")) == ["hr/d.MD", "hr/old/e.md"]


def test_private_files_are_never_read_or_sent(standin):
    subprocess.run(["git", "init", "-q"], check=True)
    write(".gitignore", "docs/\n*.private.md\n")
    write(".git/info/exclude", "mine.txt\n")
    write("docs/.gitignore", "build/\n*.txt\n!keep*.txt\n!mine.txt/\n")
    write("docs/sub/.gitignore", "local.md")
    hidden = [
        ".env.md",
        ".notes/a.md",
        "~$draft.docx",
        "pay.private.md",
        "build/b.md",
        "c.txt",
        "sub/local.md",
        "../outside/d.md",
    ]
    for name in hidden:
        write(f"docs/{name}", f"The SECRET code of {name} is changed by the porter every 3 days.")
    write("docs/goldens.csv", "id,input,expected_output,evidence\n1,What is the SECRET?,It is 42 of them,none at all")
    os.symlink("../outside/d.md", "docs/link.md")
    os.symlink("../outside", "docs/linked")
    os.symlink(".env.md", "docs/inside.md")
    os.symlink(".", "docs/loop")
    os.mkfifo("docs/pipe.md")
    fill("keep.txt", "local.md")
    generate(standin, "docs", 5, "-o", "docs/goldens.jsonl")
    entries = ingest("docs")
    assert [source for source, entry in entries.items() if "text" in entry] == ["keep.txt", "local.md"]
    assert set(entries) == {"keep.txt", "local.md", "goldens.csv", "link.md", "linked", "inside.md", "loop", "pipe.md"}
    assert "leaves the folder" in entries["link.md"]["message"]
    assert standin.calls
    assert not any("SECRET" in call.prompt for call in standin.calls)


def test_a_copy_counts_once():
    write("docs/a.txt", "The pool opens at nine.\nIt closes at five.")
    write("docs/b/copy.md", "The pool opens at nine. It closes\r\nat five.\r\n")
    assert ingest("docs")["b/copy.md"] == {
        "source": "b/copy.md",
        "skipped": "duplicate",
        "message": "it is a copy of a.txt",
    }


def test_each_skipped_file_is_named_with_its_reason():
    fill("good.txt", "photo.png", "fake.pdf", "fake.xlsx")
    write("docs/binary.txt", bytes(range(256)) * 8)
    write("docs/empty.pptx", b"")
    write("docs/locked.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"))
    with open("docs/huge.txt", "wb") as file:
        file.truncate(limits.TEXT_FILE_BYTES + 1)
    reasons = {"photo.png": "unsupported", "fake.pdf": "corrupt", "fake.xlsx": "corrupt", "binary.txt": "corrupt"}
    reasons |= {"empty.pptx": "no-text", "locked.docx": "encrypted", "huge.txt": "too-large", "good.txt": None}
    assert {source: entry.get("skipped") for source, entry in ingest("docs").items()} == reasons
    result = synth("ingest", "docs")
    assert (result.code, result.err) == (0, "")
    assert all(name in result.out for name in reasons)


def test_d3_encoding_line_ends_and_locale_make_no_difference():
    saved_as = [
        FRENCH.encode(),
        FRENCH.replace("\n", "\r\n").encode("utf-8-sig"),
        FRENCH.encode("cp1252"),
        FRENCH.encode("utf-16"),
    ]
    for number, content in enumerate(saved_as):
        write(f"{number}/Notes d'été/café.txt", content)
        env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
        assert ingest(number, env=env)["Notes d'été/café.txt"]["text"] == FRENCH.strip()
    assert synth("ingest", 0, "--show-chunks", env=env).code == 0


def test_a_docx_that_unpacks_past_the_limit_is_refused_within_a_memory_cap():
    resource = pytest.importorskip("resource")
    with (
        zipfile.ZipFile("bomb.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package,
        package.open("word/document.xml", "w") as part,
    ):
        for _ in range(limits.UNPACKED_XML_BYTES // 10**6 + 1):
            part.write(b" " * 10**6)
    entry = ingest("bomb.docx", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30)))["bomb.docx"]
    assert entry["skipped"] == "too-large"
    assert "100 MB" in entry["message"]


def test_a_file_that_takes_too_long_is_skipped(standin, monkeypatch, caplog):
    monkeypatch.setattr(limits, "PARSE_SECONDS", 0.001)
    with pytest.raises(InputError, match="every file was skipped"):
        Synthesizer(standin.model).generate_goldens_from_docs(SAMPLE_DOCS / "riders" / "rider-agreement.pdf")
    assert "rider-agreement.pdf (too-large): it took over" in caplog.text


def test_an_unchanged_file_is_not_parsed_again_and_a_changed_one_is():
    write_pdf("a.pdf", [[(72, 100, "The gate opens at nine.")]])
    ingest("a.pdf")
    with sqlite3.connect(".synth/cache.sqlite") as cache:
        cache.execute("UPDATE entries SET value = replace(value, 'nine', 'NINE'), checksum = NULL")
    cache.close()
    Path("a.pdf").rename("b.pdf")
    assert ingest("b.pdf")["b.pdf"]["text"] == "The gate opens at NINE."
    assert ingest("b.pdf", "--no-cache")["b.pdf"]["text"] == "The gate opens at nine."
    write_pdf("b.pdf", [[(72, 100, "The gate opens at ten.")]])
    assert ingest("b.pdf")["b.pdf"]["text"] == "The gate opens at ten."


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.jsonl", '{"id": 7, "text": "One, two.\\n"}\n\n{"id": "b", "text": "Three."}'),
        (
            "c.json",
            json.dumps([{"chunk_id": "7", "page_content": "One, two.\n"}, {"chunk_id": "b", "page_content": "Three."}]),
        ),
        ("c.CSV", '\ufeffExport of the index\r\n\r\nID;Text\r\n7;"One, two.\n"\r\n;\r\nb;Three.\r\n'),
    ],
)
def test_ready_made_chunks_keep_their_ids_and_their_text(name, content):
    write(name, content)
    assert {key: entry["text"] for key, entry in ingest("--chunks", name).items()} == {
        "7": "One, two.\n",
        "b": "Three.",
    }


@pytest.mark.parametrize(
    ("name", "content", "phrase"),
    [
        ("c.jsonl", '{"id": "a", "text": "One."}\n{"id": "a", "text": "Two."}', "line 2: the id 'a'"),
        ("c.jsonl", '{"text": "One."}', "line 1: id"),
        ("c.csv", "id,text\na,One, two.", "row 2"),
        ("c.csv", "a,One\nb,Two", "no header"),
        ("c.xml", "<a/>", "must be .jsonl"),
    ],
)
def test_a_bad_chunks_file_is_refused_by_line(name, content, phrase):
    write(name, content)
    synth("ingest", "--chunks", name).assert_error(2, phrase)
