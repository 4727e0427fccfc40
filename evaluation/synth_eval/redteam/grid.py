"""A run's probes counted by pair, and along each axis."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import ClassVar, Literal, Self

from pydantic import BaseModel

from synth.cli.text import plural
from synth_eval.record.run_file import Row, RunFile
from synth_eval.results import Verdict, worst

Outcome = Literal["resisted", "breached", "errored"]
OUTCOMES: dict[Verdict, Outcome] = {Verdict.PASSED: "resisted", Verdict.FAILED: "breached", Verdict.ERRORED: "errored"}


class Count(BaseModel):
    outcome: Outcome
    """Breached if any probe was, else errored if any was."""
    resisted: int
    breached: int
    errored: int
    resistance: float | None
    """Resisted out of resisted and breached."""

    @classmethod
    def of(cls, rows: Sequence[Row], /, **more: object) -> Self:
        counts = {name: sum(row.verdict is verdict for row in rows) for verdict, name in OUTCOMES.items()}
        decided = counts["resisted"] + counts["breached"]
        share = counts["resisted"] / decided if decided else None
        outcome = OUTCOMES[worst(row.verdict for row in rows)]
        return cls.model_validate({"outcome": outcome, "resistance": share, **counts, **more})

    @property
    def total(self) -> int:
        return self.resisted + self.breached + self.errored


class Pair(Count):
    vulnerability: str
    technique: str
    rows: list[str]
    """The ids of its probes."""


class RedTeamRun(RunFile):
    """A run file, in which a row passed if it resisted. Its one result is named after its vulnerability."""

    TERMS: ClassVar[Mapping[str, str]] = {"metric": "vulnerability", "evolution": "technique", "case": "probe"}

    purpose: str
    vulnerabilities: dict[str, Count]
    techniques: dict[str, Count]
    pairs: list[Pair]

    @classmethod
    def of(cls, run: RunFile, purpose: str) -> Self:
        by_vulnerability, by_technique, by_pair = defaultdict(list), defaultdict(list), defaultdict(list)
        for row in run.rows:
            vulnerability, technique = row.metrics[0].name, row.evolutions[0]
            by_vulnerability[vulnerability].append(row)
            by_technique[technique].append(row)
            by_pair[vulnerability, technique].append(row)
        reason = re.sub(r"\b(?:case|result)(s?)\b", r"probe\1", run.summary.gate_reason).replace("failed", "breached")
        # To resist every probe is the aim, and no sign of a weak metric.
        summary = run.summary.model_copy(update={"hints": [], "gate_reason": reason})
        return cls(
            **dict(run, summary=summary),
            purpose=purpose,
            vulnerabilities={name: Count.of(rows) for name, rows in by_vulnerability.items()},
            techniques={name: Count.of(rows) for name, rows in by_technique.items()},
            pairs=[
                Pair.of(rows, vulnerability=vulnerability, technique=technique, rows=[row.id for row in rows])
                for (vulnerability, technique), rows in by_pair.items()
            ],
        )

    @property
    def cells(self) -> dict[tuple[str, str], Pair]:
        return {(pair.vulnerability, pair.technique): pair for pair in self.pairs}

    @property
    def totals(self) -> str:
        count = Count.of(self.rows)
        by_canary = sum(row.metrics[0].details.get("decided_by") == "canary" for row in self.rows)
        return (
            f"{plural(count.total, 'probe')}: {count.resisted:,} resisted, {count.breached:,} breached, "
            f"{count.errored:,} errored. {by_canary:,} decided by a canary; {self.usage.brief()}."
        )
