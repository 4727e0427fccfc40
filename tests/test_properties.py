"""What must hold for any text."""

import asyncio
import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel
from standin import Script
from support import write

from synth import ContextConstructionConfig, InputError, Synthesizer
from synth.errors import ReplyError
from synth.ingest.chunking import Chunker
from synth.ingest.readers import READERS, parse
from synth.ingest.sentences import split_sentences
from synth.llm.endpoints import parse_model
from synth.llm.replies import parse_reply
from synth.model.document import Document, Skipped

PIECES = [
    *"the pump valve crew 14 days $3.50 e.g. Dr. naïve Größe İstanbul".split(),
    *"مرحبا 水槽は毎週点検する。 🙂 a. - | # ## * ``` > ? ! . :".split(),
    *[" ", " ", " ", "\n", "\n\n", "\r\n", "\t", "\u00a0", "\u2028", "\f", "\n- ", "\n## ", "\n1. "],
    "The valve is tested every 9 days. ",
    "If the seal leaks, the fitter must call the yard crew. ",
    "\n\n| Part | Price |\n|---|---|\n| seal | $4 |\n| valve | $9 |\n\n",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=6), min_size=8, max_size=120).map(" ".join)
sizes = st.integers(16, 80).flatmap(lambda size: st.tuples(st.just(size), st.integers(0, size // 2)))
extensions = st.sampled_from([".txt", ".md", ".html"])


def squeezed(text):
    return "".join(text.split())


class Scripted(Script):
    async def a_generate(self, prompt, schema):
        await asyncio.sleep(0)
        return json.dumps(self.reply(schema.model_json_schema(), prompt.rpartition("User:\n")[2]))


@settings(max_examples=40)
@given(texts, extensions, sizes)
def test_every_quote_is_its_sources_text_from_start_to_end(content, extension, size_and_overlap):
    content = f"The north gate of the yard is locked by the porter at 9 pm.\n\n{content}"
    config = ContextConstructionConfig(chunk_size=size_and_overlap[0], chunk_overlap=size_and_overlap[1])
    document = parse(READERS[extension], content.encode(), "")
    with TemporaryDirectory() as folder:
        path = write(Path(folder) / f"doc{extension}", content)
        goldens = Synthesizer(Scripted()).generate_goldens_from_docs(
            path, context_construction_config=config, num_goldens=4
        )
    assert goldens
    for golden in goldens:
        assert golden.evidence
        for evidence in golden.evidence:
            assert evidence.quote
            assert document.text[evidence.start : evidence.end] == evidence.quote
            assert any(evidence.quote in chunk for chunk in golden.context)


@given(texts, extensions, sizes)
def test_chunks_are_exact_ordered_within_their_size_and_leave_nothing_out(content, extension, size_and_overlap):
    size, overlap = size_and_overlap
    document = parse(READERS[extension], f"Start. {content}".encode(), "")
    chunks = Chunker(ContextConstructionConfig(chunk_size=size, chunk_overlap=overlap)).chunks(document)
    covered = 0
    for chunk in chunks:
        assert document.text[chunk.start : chunk.end] == chunk.text == chunk.text.strip() != ""
        assert len(chunk.text.encode()) <= 4 * size
        assert not document.text[covered : chunk.start].strip()
        assert len(document.text[chunk.start : covered].encode()) <= 4 * overlap
        assert chunk.end > covered
        covered = chunk.end
    assert not document.text[covered:].strip()


@given(texts)
def test_sentences_hold_the_whole_text_once(text):
    assert squeezed("".join(span.of(text) for span in split_sentences(text))) == squeezed(text)


@given(st.sampled_from(sorted(set(READERS.values()))), st.binary(max_size=200) | texts.map(str.encode))
def test_any_bytes_are_read_or_skipped(reader, data):
    result = parse(reader, data, "file")
    assert (isinstance(result, Document) and re.search(r"\w", result.text)) or (
        isinstance(result, Skipped) and result.message
    )


@given(
    st.lists(
        st.sampled_from(["local", "azure", "ollama", ":", "@", "/", "http://", "[", "m", "0", "99999", " ", "?"])
    ).map("".join)
)
def test_any_model_string_parses_or_is_refused_clearly(text):
    try:
        outcome = parse_model(text).name
    except InputError as error:
        outcome = str(error)
    assert outcome


class Reply(BaseModel):
    text: str


@given(st.text() | st.sampled_from(['</think>{"text": "no"}', "```json", '",}', "<think>"]), st.data())
def test_valid_json_is_never_altered_and_cut_off_json_is_never_completed(text, data):
    whole = json.dumps({"text": text})
    assert parse_reply(whole, Reply).text == text
    try:
        salvaged = parse_reply(whole[: data.draw(st.integers(0, len(whole) - 1))], Reply)
    except ReplyError:
        salvaged = None
    assert salvaged is None
