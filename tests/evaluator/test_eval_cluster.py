"""Workers give the verdicts that one process gives."""

import json

from clusters import Cluster
from support import synth, write, write_rows

APP = """
def answer(question):
    if "Pier 3" in question:
        raise ValueError("no such pier")
    return {"actual_output": f"{question[:6]} opens at nine.", "retrieval_context": [f"{question[:6]} opens at 9 am."]}
"""
WITH_PARAMETERS = (
    'json_schema:schema={"type": "object"}',
    "regex_match:pattern=nine",
    "g_eval:name=Tone,criteria=It is polite,evaluation_params=actual_output",
)


def test_workers_with_none_of_the_applications_code_give_the_same_rows_within_the_limits(meter, tmp_path_factory):
    write("bot.py", APP)
    write_rows("a.jsonl", [{"input": f"Pier {n}: when?", "expected_output": "At nine."} for n in range(6)])

    def run(*flags):
        return synth("eval", "a.jsonl", "--app", "bot:answer", "--judge", f"m@{meter}", "--no-cache", "--json", *flags)

    every = ["--metric=all", *(f"--metric={spec}" for spec in WITH_PARAMETERS)]
    alone = run(*every).json
    assert {row["verdict"] for row in alone["rows"]} == {"failed", "errored"}
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.add_workers("first", "second")
        shared = run(*every, "--cluster", cluster.address)
        stopped = run("--metric=faithfulness", "--repeat", 2, "--max-calls", 7, "--cluster", cluster.address)
    assert "Working on 2 workers" in shared.err
    assert json.dumps(shared.json["rows"]) == json.dumps(alone["rows"])
    assert shared.json["usage"] == alone["usage"]
    stopped.assert_error(3, "limit of 7 calls")
    assert (stopped.json["stopped"], stopped.json["usage"]["calls"]) == (True, 7)
