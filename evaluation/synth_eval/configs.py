"""The options of `evaluate`, under DeepEval's names."""

from dataclasses import dataclass
from typing import Literal

from synth.errors import InputError


@dataclass(frozen=True)
class AsyncConfig:
    run_async: bool = True
    throttle_value: float = 0
    """Seconds between the starts of two cases."""
    max_concurrent: int | None = None
    """Most cases, and most calls, in flight. None leaves it to the provider's default."""

    def __post_init__(self) -> None:
        if self.throttle_value < 0 or (self.max_concurrent is not None and self.max_concurrent < 1):
            raise InputError("max_concurrent must be 1 or more, and throttle_value 0 or more.")


@dataclass(frozen=True)
class CacheConfig:
    """The cache is `.synth/cache.sqlite` in the working folder, and is touched only with `use_cache`."""

    write_cache: bool = True
    use_cache: bool = False


@dataclass(frozen=True)
class ErrorConfig:
    ignore_errors: bool = False
    """Errored results are still listed, but do not fail the gate."""
    skip_on_missing_params: bool = False
    """A missing field makes a result not applicable, instead of errored."""


@dataclass(frozen=True)
class DisplayConfig:
    show_indicator: bool = True
    print_results: bool = True
    verbose_mode: bool | None = None
    """List every result, and not only the first that went wrong."""
    display_option: Literal["all", "passing", "failing"] | None = None
    """Which cases to list. None lists the first few that went wrong."""

    def __post_init__(self) -> None:
        if self.display_option not in ("all", "passing", "failing", None):
            raise InputError("display_option must be all, passing or failing.")
