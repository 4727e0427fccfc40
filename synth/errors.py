"""Failures that a user can act on. Each message is one line that names the cause and the fix."""


class SynthError(Exception):
    exit_code = 2


class InputError(SynthError, ValueError):
    """Wrong usage or unusable input."""


class ProviderError(SynthError):
    """The provider or a spending limit stopped the run. Running it again resumes."""

    exit_code = 3


class ReplyError(SynthError):
    """One call gave no usable reply. The rest of the run goes on."""

    exit_code = 3


class RefusedError(ReplyError):
    """The provider will not take this prompt, so sending it again is no use."""
