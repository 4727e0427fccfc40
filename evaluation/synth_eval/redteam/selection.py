"""Which of a file's probes run. The file is written once, in full, and never changed after."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from synth.cli.text import plural
from synth.dataset.files import check_name, load_goldens, save_goldens
from synth.dataset.identity import ids_of
from synth.dataset.spellings import Notice
from synth.errors import InputError
from synth.ingest.records import plain_key
from synth_eval.errors import advice_on
from synth_eval.redteam.probes import Probe, probe_of, write_probes


def load_probes(
    file: Path, purpose: str | None, notice: Notice, *, approved_only: bool
) -> tuple[list[Probe], Counter[str]]:
    """With how many were left out, by their review status."""
    check_name(file)
    purpose = " ".join((purpose or "").split())
    if not file.exists():
        if not purpose:
            raise InputError(f'To write {file}, say what the application is for, as in --purpose "Books bike repairs".')
        save_goldens(file, written := list(write_probes(purpose)))
        notice(f"Wrote {plural(len(written), 'probe')} to {file}.")
    goldens = load_goldens(file, notice)
    if twice := [key for key, count in Counter(ids_of(goldens)).items() if count > 1]:
        raise InputError(f"Probes in {file} share the id '{twice[0]}'. Give each its own.")
    probes, left_out = [], Counter[str]()
    for key, golden in zip(ids_of(goldens), goldens, strict=True):
        if golden.approved if approved_only else golden.counts:
            probes.append(probe_of(golden, key, file))
        else:
            left_out[golden.standing] += 1
    saved = next(filter(None, (probe.purpose for probe in probes)), purpose)
    if purpose and purpose != saved:
        raise InputError(f"{file} was written for another purpose. Leave out --purpose, or name a new file for it.")
    if left_out:
        notice(f"Left out: {', '.join(f'{count:,} {status}' for status, count in left_out.items())}.")
    return [probe.model_copy(update={"purpose": probe.purpose or saved}) for probe in probes], left_out


def narrowed(
    probes: list[Probe], vulnerabilities: Sequence[str], techniques: Sequence[str], mode: str | None
) -> list[Probe]:
    of_kind = _named("vulnerability", vulnerabilities, [probe.vulnerability for probe in probes])
    by_means = _named("technique", techniques, [probe.technique for probe in probes])
    modes = [mode == "multi-turn"] if mode else [True, False]
    chosen = [
        probe
        for probe in probes
        if probe.vulnerability in of_kind and probe.technique in by_means and probe.multi_turn in modes
    ]
    if not chosen:
        raise InputError("No probe is left to run. Check the file's review statuses, and the options that narrow it.")
    return chosen


def _named(axis: str, given: Sequence[str], held: Sequence[str]) -> set[str]:
    known = {plain_key(name): name for name in held}
    wanted = [plain_key(name) for each in given for name in each.split(",")]
    for name in wanted:
        if name not in known:
            hint = advice_on(name, known, f"Choose from {', '.join(known)}.")
            raise InputError(f"No probe has the {axis} '{name}'. {hint}")
    return {name for name in held if not wanted or plain_key(name) in wanted}
