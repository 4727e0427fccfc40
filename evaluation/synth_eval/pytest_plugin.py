"""The pytest plugin. Every suite on the machine loads this file, so it imports nothing until it is asked for."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("synth")
    group.addoption("--synth", action="store_true", help="End with one report of every assert_test, and gate on it.")
    group.addoption("--synth-args", metavar="'FLAGS'", help="As --synth, with flags of `synth test run`.")


def pytest_configure(config: pytest.Config) -> None:
    if config.option.synth or config.option.synth_args is not None:
        from synth_eval.testing.start import start

        start(config)
