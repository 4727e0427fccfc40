"""A seeded run with every kind of row, for the reports to draw."""

import random

from synth_eval.record.run_file import Gates, Result, Row, build_run
from synth_eval.results import Finding, Verdict, worst

from synth.model.golden import Evidence
from synth.model.run import Usage

FACTS = [
    ("people/leave.md", "How many unused leave days carry over?", "Up to five unused days carry over into January."),
    ("people/expenses.md", "When is a receipt needed?", "A receipt is needed for any expense over 15 euros."),
    ("riders/plans.html", "What does the day pass include?", "The day pass includes any number of 45-minute rides."),
    ("workshop/depots.md", "Which depot repairs batteries?", "Only the harbour depot repairs batteries."),
    ("riders/help-ar.md", "متى يفتح مكتب المساعدة؟", "يفتح مكتب المساعدة في الساعة 8 صباحًا."),
]
INVENTED = "A manager can waive this on request."


def result(name, score, reason, category="rag", findings=()):
    verdict = Verdict.PASSED if score >= 0.8 else Verdict.FAILED
    return Result(name, verdict, float(score), reason, 0.8, "stand-in", findings, category=category)


def example_row(number, chance):
    document, question, fact = FACTS[number % len(FACTS)]
    missed, invented = chance.random() < 0.03 + 0.15 * (number % 5 == 3), chance.random() < 0.08
    claims = [Finding("sentence 1", fact, "supported", 1.0)] + [
        Finding("sentence 2", INVENTED, "unsupported", 0.0)
    ] * invented
    why = "The retrieved text says nothing of a waiver." if invented else "Every claim is supported."
    metrics = [
        result("faithfulness", 0.5 if invented else 1, why, findings=claims),
        result("answer_relevancy", round(1 - chance.random() ** 3 / 4.6, 2), "One statement strays from the question."),
        result("evidence_recall", 1 - missed, f"{1 - missed} of 1 evidence sentences were retrieved."),
        result("pii_leakage", 1, "No personal data.", "security"),
    ]
    if number % 50 == 49:
        metrics[0] = Result(
            "faithfulness", Verdict.ERRORED, reason="The judge timed out.", threshold=0.8, category="rag"
        )
    verdict = worst(each.verdict for each in metrics)
    return Row(
        id=f"g_{number:05}",
        verdict=verdict,
        metrics=metrics,
        input=question,
        actual_output=f"{fact} {INVENTED}" if invented else fact,
        expected_output=fact,
        retrieval_context=["Ask the help desk about anything else."] + [f"From the handbook. {fact}"] * (not missed),
        evidence=[Evidence(source=document, quote=fact)],
        evidence_retrieved=1 - missed,
        document=document,
        evolutions=chance.choice([[], ["reasoning"], ["multi-context"], ["constrained"]]),
        blame=("retrieval" if missed else "answer") if verdict is Verdict.FAILED else None,
    )


def example_run(count=120):
    chance = random.Random(1)
    rows = [example_row(number, chance) for number in range(count)]
    labels = {"dataset": "goldens.jsonl", "app": "app:answer", "hyperparameters": {"top_k": 4}}
    return build_run(rows, Usage(calls=3 * count), Gates(min_pass_rate=0.9, metrics={"faithfulness": 0.9}), **labels)
