"""How a small model judges. It nearly always says yes, so what is read is its margin on one short question."""

from collections.abc import Awaitable, Callable, Sequence

from synth.llm.tasks import block
from synth_eval.judge.checks import Check, Item, Labelled, Probe

ROLE = "You are a strict examiner. Reply with one word: yes or no."

Lean = Callable[[Sequence[str], Probe], Awaitable[float]]


def prompt(shown: Sequence[str], probe: Probe) -> tuple[list[tuple[str, str]], list[str]]:
    """A probe's examples with their answers, and the lines that it puts to the judge."""
    lines = [shown[place] for place in probe.sees] if probe.sees else list(shown)
    label = f"{probe.calls_it}: " if probe.calls_it else ""
    examples = [(f"{label}{text}\n\n{probe.question}", "yes" if yes else "no") for text, yes in probe.examples.items()]
    return examples, [*([label + lines[0].partition(": ")[2]] if label else lines), "", probe.question]


def answer_in_words(probe: Probe, yes: bool) -> str:
    return f"Asked “{probe.question}”, the judge leans to {'yes' if yes else 'no'}."


async def decide(lean: Lean, probes: Sequence[Probe], shown: Sequence[str], doubt: float = 0.0) -> tuple[str, str]:
    """The first label that a probe gives, and the question and answer that gave it."""
    for probe in probes:
        yes = await lean(shown, probe) >= doubt
        if label := probe.yes if yes else probe.no:
            return label, answer_in_words(probe, yes)
        doubt = 0.0
    raise AssertionError("the last probe must give a label either way")


async def label_one_by_one(lean: Lean, check: Check, shown: Sequence[str], items: Sequence[Item]) -> Labelled:
    """What the items share comes first in each prompt, so that it is read once."""
    findings = []
    for item in items:
        view = item.view or [*shown, block(f"{check.noun.title()}:", item.text)]
        label, _ = await decide(lean, check.probes, view, item.doubt)
        findings.append(item.found(label, check.credits[label]))
    return Labelled(findings)
