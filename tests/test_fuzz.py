"""A short run of benchmarks/fuzz.py."""

import runpy

from support import ROOT


def test_mangled_input_gets_a_result_or_a_clear_error():
    fuzzer = runpy.run_path(str(ROOT / "benchmarks" / "fuzz.py"))
    for name, parser in fuzzer["parsers"]().items():
        counts, crashes = fuzzer["fuzz"](parser, 200)
        assert (crashes, counts["refused"] > 0) == ({}, True), name
