"""What a reviewer can do to a golden. Each gives a copy, or the golden itself if nothing would change."""

import datetime
from typing import Any

from synth.errors import InputError
from synth.model.golden import AnyGolden, Evidence, Status


def judged(golden: AnyGolden, status: Status, by: str, note: str | None = None) -> AnyGolden:
    """Approving a stale golden accepts the documents' new wording as its evidence."""
    if status == golden.standing and note in (None, golden.review.note or ""):
        return golden
    if golden.review.content_hash:  # it differs after an edit by hand
        golden = _after(golden.review.content_hash, golden)
    if status == "approved" and (drift := golden.review.drift):
        if not drift.evidence:
            raise InputError(f"The evidence of {golden.id} is no longer in the documents. Reject it, or restore them.")
        golden = anchored(golden, drift.evidence, drift.context)
    if note is None and golden.review.status != "rejected":  # why it was rejected no longer applies
        note = golden.review.note
    content_hash = {"pending": None, "stale": golden.review.content_hash}.get(status, golden.content_hash)
    drift = golden.review.drift if status != "approved" else None
    if status == "pending" and drift:
        status = "stale"
    return with_review(golden, status=status, note=note or None, content_hash=content_hash, drift=drift, **_signed(by))


def edited(golden: AnyGolden, fields: dict[str, Any], by: str) -> AnyGolden:
    new = golden.model_copy(update=fields)
    if not new.question.strip():
        raise InputError(f"A golden's {golden.QUESTION} cannot be empty. To drop it, reject it.")
    if new.content_hash == golden.content_hash:
        return golden if new == golden else new
    if new.question != golden.question and golden.question not in new.lineage:
        new = new.model_copy(update={"lineage": [*new.lineage, golden.question]})
    review = golden.review
    return with_review(
        _after(golden.content_hash, new),
        status="pending" if review.status == "approved" else review.status,
        content_hash=None,
        drift=review.drift and review.drift.model_copy(update={"was": "pending"}),
        **_signed(by),
    )


def anchored(golden: AnyGolden, evidence: list[Evidence], context: list[str]) -> AnyGolden:
    """With its evidence where it now is."""
    moved = {old.source: new.source for old, new in reversed(list(zip(golden.evidence, evidence, strict=False)))}
    source_file = moved.get(golden.source_file or "", golden.source_file)
    update = {"evidence": evidence, "context": context or golden.context, "source_file": source_file}
    return _after(golden.content_hash, golden.model_copy(update=update))


def with_review(golden: AnyGolden, **fields: Any) -> AnyGolden:
    return golden.model_copy(update={"review": golden.review.model_copy(update=fields)})


def _after(old_hash: str, new: AnyGolden) -> AnyGolden:
    if new.content_hash == old_hash:
        return new
    earlier = dict.fromkeys([*(new.review.earlier or []), old_hash])
    return with_review(new, earlier=[each for each in earlier if each != new.content_hash])


def _signed(by: str) -> dict[str, str]:
    return {"by": by, "at": f"{datetime.datetime.now(datetime.UTC):%Y-%m-%dT%H:%M:%SZ}"}
