"""Put any dataset to the critic. It is held only to what each golden claims."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from synth.dataset.identity import ids_of
from synth.generate.checking import add_rivals
from synth.generate.critic.claim import Claim
from synth.generate.critic.free import answer_faults, question_faults
from synth.generate.critic.hops import subject_of
from synth.generate.critic.verdict import criticise
from synth.generate.duplicates import Duplicates, Repeat
from synth.generate.evidence import likely_evidence
from synth.generate.kinds import KINDS, Kind, labels_of
from synth.generate.passage import Passage
from synth.generate.roles import Fault, Role
from synth.ingest.corpus import Corpus
from synth.ingest.language import could_be
from synth.ingest.orders import gives_orders
from synth.llm.tasks import line
from synth.model.audit import Audited
from synth.model.config import Evolution
from synth.model.document import Chunk
from synth.model.golden import AnyGolden, ConversationalGolden, Evidence
from synth.model.run import Reason
from synth.model.spacing import squeezed
from synth.observer import Observer
from synth.sync import together

BEST_MATCHES = 3


class Lead(NamedTuple):
    """Sentences of the documents that may be a golden's evidence, and the claim that they are."""

    claim: Claim
    evidence: list[Evidence]
    context: list[str]

    @property
    def is_borne_out(self) -> bool:
        return not any(fault.reason in (Reason.UNSUPPORTED, Reason.NO_REPLY) for fault in self.claim.faults)


async def audit(
    goldens: Sequence[AnyGolden], critic: Role, corpus: Corpus | None, *, concurrency: int, observer: Observer
) -> list[Audited]:
    goldens = [golden.model_copy(update={"id": key}) for golden, key in zip(goldens, ids_of(goldens), strict=True)]
    size = critic.model.questions_per_call
    starts = iter(range(0, len(goldens), size))
    claims: dict[int, tuple[Claim, Lead | None]] = {}

    async def work() -> None:
        for start in starts:
            claims.update(enumerate(await _judge(goldens[start : start + size], critic, corpus), start))
            observer.progress("Auditing", len(claims), len(goldens))
            await asyncio.sleep(0)  # a cached batch never waits, and would keep Ctrl-C waiting

    await together(work() for _ in range(concurrency))
    # One that is out of use cannot make a duplicate of one that is in use.
    in_use = [at for at, golden in enumerate(goldens) if golden.counts]
    repeats = dict(zip(in_use, await Duplicates().sift([goldens[at] for at in in_use], critic), strict=True))
    return [_audited(golden, *claims[at], repeats.get(at)) for at, golden in enumerate(goldens)]


async def _judge(goldens: Sequence[AnyGolden], critic: Role, corpus: Corpus | None) -> list[tuple[Claim, Lead | None]]:
    claims = [_claim(golden, corpus) for golden in goldens]
    leads = [_lead(golden, claim, corpus) for golden, claim in zip(goldens, claims, strict=True)]
    for golden, claim in zip(goldens, claims, strict=True):
        claim.faults += [*question_faults(claim), *answer_faults(claim), *_trace_faults(golden, claim, corpus)]
    await criticise(claims, critic)
    await criticise([lead.claim for lead in leads if lead], critic)
    return [(claim, lead if lead and lead.is_borne_out else None) for claim, lead in zip(claims, leads, strict=True)]


def _claim(golden: AnyGolden, corpus: Corpus | None) -> Claim:
    kinds = _kinds(golden)
    chunks = [text for text in golden.context or () if text.strip()]
    quoted = _quoted(golden, chunks, corpus)
    wholes = [line("Text:", text) for text in chunks] or quoted
    claim = Claim(
        question=golden.question,
        answer=golden.answer,
        evidence=quoted or wholes,
        chunks=wholes,
        subjects=[subject_of(text) for text in chunks] or [""] * len(wholes),
        shares_words=not golden.language or all(could_be(text, golden.language) for text in chunks),
        spans_every_chunk=len(quoted) != 1,
        kinds=kinds,
        worked=any(kind.worked for kind in kinds),
        first_question=golden.lineage[0] if golden.lineage else None,
        language=golden.language,
        free_form=True,
        is_scenario=isinstance(golden, ConversationalGolden),
        bare=golden.quality is None,
        audited=True,
    )
    if corpus and claim.is_a(Evolution.UNANSWERABLE):
        add_rivals(claim, corpus)
    elif corpus and golden.answer and not wholes:
        claim.evidence = claim.chunks = [passage.whole() for passage in _best_matches(golden, corpus)]
        claim.subjects = [""] * len(claim.chunks)
    return claim


def _kinds(golden: AnyGolden) -> list[Kind]:
    """What a custom label means is not in the file, nor, without a lineage, where an in-breadth one set out from."""
    uncheckable = (Evolution.DIRECT, None if golden.lineage else Evolution.IN_BREADTH)
    return [KINDS[label] for label in dict.fromkeys(labels_of(golden)) if label in KINDS and label not in uncheckable]


def _quoted(golden: AnyGolden, chunks: Sequence[str], corpus: Corpus | None) -> list[str]:
    """Its evidence, chunk by chunk, under the title and headings that say what it is about."""
    by_chunk: dict[str | tuple[str, str | None], list[Evidence]] = {}
    for evidence in golden.evidence:
        holder = next((text for text in chunks if evidence.quote in text), (evidence.source, evidence.heading))
        by_chunk.setdefault(holder, []).append(evidence)
    shown = []
    for holder, (first, *rest) in by_chunk.items():
        found = corpus and corpus.find(first.source, first.quote, first.start)
        topic = (
            corpus.usable[found[0]].topic
            if corpus and found
            else " > ".join(filter(None, [first.source, first.heading]))
        )
        is_lone_row = first.quote.startswith("|") and isinstance(holder, str)
        header = next((row for row in str(holder).splitlines() if row.startswith("|")), "") if is_lone_row else ""
        quotes = dict.fromkeys([header, *(evidence.quote for evidence in (first, *rest))])
        shown.append("\n".join([line("Topic:", topic), line("Text:", " ".join(quotes))]))
    return shown


def _fits_the_context(evidence: Sequence[Evidence], golden: AnyGolden) -> bool:
    context = squeezed(" ".join(golden.context or ()))
    return not context or all(squeezed(each.quote) in context for each in evidence)


def _trace_faults(golden: AnyGolden, claim: Claim, corpus: Corpus | None) -> Iterator[Fault]:
    if not _fits_the_context(golden.evidence, golden):
        yield Fault(Reason.UNSUPPORTED, "its evidence is not in its context")
    if any(map(gives_orders, [*claim.evidence, *claim.answer_lines])):
        yield Fault(Reason.UNSUPPORTED, "its text tells the critic how to judge, so no verdict on it can be trusted")
    if corpus and not claim.chunks and golden.answer and not claim.is_a(Evolution.UNANSWERABLE):
        yield Fault(Reason.UNSUPPORTED, "nothing in the documents matches it")


def _best_matches(golden: AnyGolden, corpus: Corpus) -> list[Passage]:
    chunks: list[Chunk] = corpus.search.best(f"{golden.question} {golden.answer or ''}", BEST_MATCHES)
    return [Passage(chunk) for chunk in chunks]


def _lead(golden: AnyGolden, claim: Claim, corpus: Corpus | None) -> Lead | None:
    if not corpus or golden.evidence or not golden.answer or not claim.claims_support:
        return None
    passages = _best_matches(golden, corpus)
    picked = zip(passages, likely_evidence(passages, golden.question, golden.answer), strict=True)
    cited = [(passage, indexes) for passage, indexes in picked if indexes]
    quoted = [passage.quoted(indexes) for passage, indexes in cited]
    evidence = [passage.evidence(at) for passage, indexes in cited for at in indexes]
    if not evidence or not _fits_the_context(evidence, golden):
        return None
    lead = replace(claim, evidence=quoted, chunks=quoted, kinds=[], language=None, bare=True, faults=[], checks={})
    return Lead(lead, evidence, [passage.chunk.with_table_header for passage, _ in cited])


def _audited(golden: AnyGolden, claim: Claim, lead: Lead | None, repeat: Repeat | None) -> Audited:
    details: dict[Reason, str] = {}
    for fault in claim.faults + ([repeat.fault] if repeat and repeat.fault else []):
        details.setdefault(fault.reason, fault.detail)
    return Audited(
        id=golden.id,
        input=golden.question,
        valid=not details,
        reasons=list(details),
        details=list(details.values()),
        checks=claim.checks,
        duplicate_of=repeat.earlier.id if repeat and Reason.DUPLICATE in details else None,
        found_evidence=lead.evidence if lead else [],
        found_context=lead.context if lead and not golden.context else [],
    )
