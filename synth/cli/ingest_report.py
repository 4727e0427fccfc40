"""What `synth ingest` prints."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from synth.cli.terminal import console, print_json, say
from synth.cli.text import plural, printable
from synth.ingest.corpus import Corpus
from synth.ingest.load import skip_notices
from synth.model.document import Chunk, Skipped


def _by_source(corpus: Corpus) -> dict[str, list[tuple[Chunk, str | None]]]:
    grouped = defaultdict(list)
    for chunk, screened in zip(corpus.chunks, corpus.screened, strict=True):
        grouped[chunk.source].append((chunk, screened))
    return grouped


def _links(corpus: Corpus, chunk: Chunk) -> list[dict[str, object]]:
    index = corpus.index_at(chunk.source, chunk.start)
    assert index is not None
    linked = ((corpus.usable[other], similarity) for other, similarity in corpus.partners(index))
    return [{"source": other.source, "start": other.start, "similarity": round(score, 3)} for other, score in linked]


def print_json_lines(read: Sequence[tuple[str, bytes] | Skipped], corpus: Corpus) -> None:
    chunks = _by_source(corpus)
    for entry in read:
        if isinstance(entry, Skipped):
            print_json(entry.model_dump())
            continue
        source, text = entry
        described = [
            {
                "start": chunk.start,
                "end": chunk.end,
                "page": chunk.page,
                "heading": chunk.heading,
                "screened": screened,
                "links": [] if screened else _links(corpus, chunk),
            }
            for chunk, screened in chunks[source]
        ]
        print_json({"source": source, "text": text.decode(), "chunks": described})


def print_files(corpus: Corpus, *, show_chunks: bool) -> None:
    out = console()
    by_source = _by_source(corpus)
    for source, chunks in by_source.items():
        screened = Counter(reason for _, reason in chunks if reason)
        aside = ", ".join(f"{count} {reason}" for reason, count in screened.items())
        print(f"{plural(len(chunks), 'chunk'):>12}  {printable(source)}{f'  (set aside: {aside})' if aside else ''}")
        for chunk, reason in chunks if show_chunks else ():
            place = [
                f"{chunk.start}-{chunk.end}",
                f"page {chunk.page}" if chunk.page else None,
                chunk.heading,
                reason and f"set aside: {reason}",
            ]
            say(out, f"[{', '.join(filter(None, place))}]", "cyan")
            print("\n".join(f"    {printable(line)}".rstrip() for line in chunk.text.split("\n")), end="\n\n")
    for notice in skip_notices(corpus.skipped):
        say(out, notice, "yellow")
    fit = f"{len(corpus.usable):,} of {plural(len(corpus.chunks), 'chunk')} fit to ask about"
    say(out, f"{plural(len(by_source), 'document')} read, {len(corpus.skipped):,} skipped; {fit}.", "bold")
