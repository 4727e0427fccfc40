"""How often `synth audit` is right to say `unsupported`. Usage: audit_accuracy.py ANSWERABILITY.jsonl [ROWS]"""

import sys

from auditing import held_out, reasons_for


def main(path: str, count: str = "150") -> None:
    rows = held_out(path)[: int(count)]
    goldens = [
        {"input": row["question"], "expected_output": row["answer"], "context": [row["context"]]} for row in rows
    ]
    verdicts = list(zip(rows, reasons_for(goldens), strict=True))
    rates = []
    for answerable, outcome in ((True, "answerable rows kept"), (False, "unanswerable rows caught")):
        right = [
            ("unsupported" not in reasons) == answerable for row, reasons in verdicts if row["answerable"] == answerable
        ]
        rates.append(sum(right) / len(right))
        print(f"{outcome}: {sum(right)} of {len(right)}")
    print(f"balanced accuracy: {sum(rates) / 2:.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
