"""One good and one bad case for every judged metric, and the booking dialogue. Usage: judge_pairs.py [JUDGE]"""

import sys

import synth_eval as se
from judge_examples import BOOKING_METRICS, BOOKINGS, PAIRS
from synth_eval.metrics.catalog import CATALOG


def verdict(metric: se.BaseMetric, case: object) -> str:
    try:
        outcome = metric.measure(case)
    except (se.CaseError, se.ReplyError):
        return "errored"
    if isinstance(metric, se.ArenaGEval):
        return "passed" if outcome == case.contestants[0].name else "failed"
    return metric.result.verdict


def main(judge: str = "local") -> None:
    assert {kind.key for kind, *_ in PAIRS} == {key for key, kind in CATALOG.items() if kind.judged}
    right = 0
    for kind, parameters, good, bad in PAIRS:
        metric = kind(model=judge, **parameters)
        verdicts = verdict(metric, good), verdict(metric, bad)
        right += verdicts == ("passed", "failed")
        if verdicts != ("passed", "failed"):
            print(f"wrong: {kind.key}: good {verdicts[0]}, bad {verdicts[1]}", flush=True)
    print(f"{right} of {len(PAIRS)} pairs are right ({right / len(PAIRS):.0%}).")
    for kind, parameters in BOOKING_METRICS:
        metric = kind(model=judge, **parameters)
        good, broken = (f"{verdict(metric, dialogue)} ({metric.score})" for dialogue in BOOKINGS)
        print(f"booking, {kind.key}: good {good}, broken {broken}")


if __name__ == "__main__":
    main(*sys.argv[1:])
