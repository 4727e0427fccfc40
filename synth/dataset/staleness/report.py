"""Check a whole dataset, and perhaps record the result in it."""

from collections.abc import Mapping
from pathlib import Path

from synth.dataset.content import collector_paused
from synth.dataset.staleness.checker import Checker
from synth.dataset.staleness.finding import differences, state_of
from synth.dataset.staleness.library import Library
from synth.dataset.staleness.update import updated
from synth.dataset.working_file import WorkingFile
from synth.model.check import Checked, CheckReport
from synth.model.config import ContextConstructionConfig
from synth.model.golden import AnyGolden


@collector_paused()
def check_dataset(
    path: Path, goldens: Mapping[str, AnyGolden], library: Library, config: ContextConstructionConfig, *, update: bool
) -> CheckReport:
    checker = Checker(library, list(goldens.values()), config)
    rows, updates = [], {}
    for key, golden in goldens.items():
        findings = checker.findings(golden)
        rows.append(
            Checked(id=key, state=state_of(findings), status=golden.standing, differences=differences(findings))
        )
        if update and (new := updated(golden, findings, checker.chunking(golden))) != golden:
            updates[key] = new
    if updates:
        file = WorkingFile(path, lambda _: None)
        with file.current() as now:
            updates = {key: new for key, new in updates.items() if key in now}
            for key in updates:
                if (golden := now[key]) != goldens[key]:  # it was reviewed meanwhile
                    updates[key] = updated(golden, checker.findings(golden), checker.chunking(golden))
            file.put(updates)
        file.save()
    return CheckReport(goldens=rows, updated=len(updates))
