"""What lets a large dataset be read, added to and planned in little memory and time, tried on small ones."""

import json
from pathlib import Path

import pytest
from support import write, write_rows

from synth import Golden
from synth.dataset import files
from synth.errors import InputError
from synth.generate.plan.offers import Offers
from synth.generate.plan.placer import Placer
from synth.generate.plan.planner import Planner
from synth.ingest.corpus import Corpus
from synth.model.document import Chunk


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(files, "BLOCK_BYTES", 100)


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-8", "\r"), ("utf-16", "\n")]
)
def test_a_file_read_in_blocks_gives_what_it_gives_whole(encoding, ending):
    rows = [json.dumps({"input": f"Πού {n}?", "context": "a | b"}, ensure_ascii=False) for n in range(30)]
    path = write("a.jsonl", (ending * 2).join(rows).encode(encoding))
    whole, in_blocks = [], []
    assert list(files.each_golden(path, in_blocks.append)) == files.load_goldens(path, whole.append)
    assert (in_blocks, len(whole)) == (whole, 30)
    files.append_goldens(path, [Golden(input="Last?")])
    assert [golden.input for golden in files.each_golden(path, print)][29:] == ["Πού 29?", "Last?"]


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize(("last", "place"), [(b"{oops\n", "line 31"), (b'{"input": "\xff"}\n', "byte 521")])
def test_a_fault_in_a_later_block_is_placed_in_the_whole_file(last, place):
    with pytest.raises(InputError, match=place):
        list(files.each_golden(write("a.jsonl", b'{"input": "Hm?"}\n' * 30 + last)))


def test_a_file_that_was_edited_between_two_checkpoints_is_read_again():
    path = Path("a.jsonl")
    stamp = files.append_goldens(path, [Golden(id="a", input="A?")])
    write_rows(path, [{"id": "b", "input": "Mine?"}])
    files.append_goldens(path, [Golden(id="b", input="B?"), Golden(id="c", input="C?")], stamp)
    assert [golden.input for golden in files.load_goldens(path)] == ["Mine?", "C?"]


@pytest.mark.parametrize("one_document", [False, True])
def test_planning_does_not_look_again_and_again_at_text_that_has_nothing_for_a_kind(monkeypatch, one_document):
    looks, best = [], Offers.best
    monkeypatch.setattr(Offers, "best", lambda *given: looks.append(given) or best(*given))

    def looks_for_a_slot(size):
        rules = [f"Crew {n} may claim up to {n + 5} days of leave each year." for n in range(size)]
        texts = rules + [f"The shed number {n} is painted green." for n in range(size)]
        chunks = [Chunk("all" if one_document else str(at), text, at * 100) for at, text in enumerate(texts)]
        looks.clear()
        assert len(list(Planner(Placer(Corpus(chunks), guided=True), {"reasoning": 1}, 1, 0).plan(size))) == size
        return len(looks) / size

    assert looks_for_a_slot(400) < 1.5 * looks_for_a_slot(100)
