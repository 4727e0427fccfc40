"""JUnit XML: a test for each row, and one for the gate if it fails with no row to show for it."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from synth.cli.text import printable
from synth_eval.record.run_file import Row, RunFile
from synth_eval.reports import words
from synth_eval.results import Verdict

LONGEST_TEXT = 2000

_TAGS = {Verdict.FAILED: "failure", Verdict.ERRORED: "error", Verdict.NOT_APPLICABLE: "skipped"}
_COUNTED_AS = {"failure": "failures", "error": "errors", "skipped": "skipped"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def render(run: RunFile) -> str:
    name = words.title(run)
    root = Element("testsuites", name="synth")
    suite = SubElement(root, "testsuite", name=name)
    if run.created:
        suite.set("timestamp", run.created[:19])  # the schema takes no zone
    properties = SubElement(suite, "properties")
    for key, value in [("gate", "passed" if run.summary.gate_passed else "failed"), *words.labels(run)]:
        SubElement(properties, "property", name=key, value=value)
    suite.extend([_test(row, name) for row in run.rows])
    if not run.summary.gate_passed and suite.find("*/failure") is None and suite.find("*/error") is None:
        SubElement(
            SubElement(suite, "testcase", classname=name, name="gate"), "failure", message=run.summary.gate_reason
        )
    totals = {key: str(len(suite.findall(f"*/{tag}"))) for tag, key in _COUNTED_AS.items()}
    for element in (root, suite):
        element.attrib |= {"tests": str(len(suite) - 1), **totals}
    ElementTree.indent(root)
    text = _NOT_IN_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'


def _test(row: Row, suite: str) -> Element:
    test = Element("testcase", classname=row.document or suite, name=row.id)
    if row.verdict is Verdict.PASSED:
        SubElement(test, "system-out").text = "\n".join(printable(words.outcome(each)) for each in row.metrics)
        return test
    reason = row.error or " ".join(words.outcome(each) for each in row.metrics if each.verdict is row.verdict)
    message = ("Flaky: " * row.flaky + printable(reason))[:LONGEST_TEXT]
    detail = SubElement(test, "skipped" if row.flaky else _TAGS[row.verdict], message=message)
    lines = words.card(row, LONGEST_TEXT, every_result=True)
    detail.text = "\n".join(f"{label}: {printable(text)}" for label, text in lines)
    return test
