"""How often a multi-context label is upheld. Usage: multi_context_proof.py MULTIHOP.jsonl ANSWERABILITY.jsonl

It uses questions 41 to 70, on which no threshold of the critic was set.
"""

import sys

from auditing import held_out, read_rows, reasons_for

FIRST, ROWS = 40, 30


def labelled(row: dict, context: list[str]) -> dict:
    return {
        "input": row["question"],
        "expected_output": row["answer"],
        "context": context,
        "evolutions": ["multi-context"],
    }


def beside_a_related_paragraph(rows: list[dict]) -> list[dict]:
    """Each question with its own paragraph, and the other one that shares the most of its words."""
    goldens = []
    for number, row in enumerate(rows[:ROWS]):
        asked = set(row["question"].lower().split())
        others = (other["context"] for other in rows if other["context"] != row["context"])
        related = max(others, key=lambda text: len(asked & set(text.lower().split())) / len(text) ** 0.3)
        goldens.append(labelled(row, [row["context"], related][:: (-1) ** number]))
    return goldens


def main(multihop: str, answerability: str) -> None:
    rows = read_rows(multihop)[FIRST : FIRST + ROWS]
    conditions = {
        "as they are": [labelled(row, row["passages"]) for row in rows],
        "one passage replaced by a distractor": [
            labelled(row, [row["passages"][number % 2], row["distractors"][0]]) for number, row in enumerate(rows)
        ],
        "needing one passage only": beside_a_related_paragraph([r for r in held_out(answerability) if r["answerable"]]),
    }
    for name, goldens in conditions.items():
        verdicts = reasons_for(goldens)
        proved = sum(not {"wrong-kind", "no-reply"} & set(reasons) for reasons in verdicts)
        valid = verdicts.count([])
        print(f"{name}: of {len(goldens)}, {proved} pass the proof and {valid} pass every check", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
