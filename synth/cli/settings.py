"""Settings come from flags, then `SYNTH_*` variables, then `synth.toml` in the working folder."""

import difflib
import tomllib
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import click

from synth.errors import InputError

FILE = Path("synth.toml")

Command = TypeVar("Command", bound=Callable[..., Any])
Config = TypeVar("Config")
Decorator = Callable[[Any], Any]


class Setting(click.Option):
    """An option that can also be set for a whole project."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.envvar = f"SYNTH_{self.key.upper()}"

    @property
    def key(self) -> str:
        return max(self.opts, key=len).removeprefix("--").replace("-", "_")


class ConfiguredCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing and not set(args) & set(ctx.help_option_names):
            settings = _project_settings()
            ctx.default_map = {
                option.name: _as_typed(settings[option.key], option)
                for option in self.params
                if isinstance(option, Setting) and option.name and option.key in settings
            }
            _refuse_unknown(settings, ctx, self)
        return super().parse_args(ctx, args)


def setting(*names: str, **options: Any) -> Callable[[Command], Command]:
    return click.option(*names, cls=Setting, **options)


def key_variables() -> Mapping[str, str]:
    """The `[keys]` table: for an endpoint's address, the name of the variable that holds its key."""
    table = _project_settings().get("keys", {})
    if not isinstance(table, dict) or not all(isinstance(name, str) and name.isidentifier() for name in table.values()):
        raise InputError(
            f'In {FILE}, [keys] maps an address to a variable\'s name, as in "https://host/v1" = "TEAM_KEY".'
        )
    return table


def checked(config: Callable[..., Config], flag: str | None = None, **values: Any) -> Config:
    """Build a config from options, with a one-line error. Without `flag`, each field is taken to have its own."""
    from pydantic import ValidationError

    try:
        return config(**{name: value for name, value in values.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        names = (
            [flag] if flag else [str(name).replace("_", "-").replace("personas", "persona") for name in first["loc"]]
        )
        where = f" for --{names[0]}" if names else ""
        raise InputError(f"Invalid value{where}: {first['msg'].removeprefix('Value error, ')}.") from error


@cache
def _project_settings() -> dict[str, Any]:
    try:
        table = tomllib.loads(FILE.read_bytes().decode("utf-8-sig"))
    except FileNotFoundError:
        return {}
    except ValueError as error:
        raise InputError(f"{FILE} is not valid TOML: {error}.") from error
    return {key.lower().replace("-", "_"): value for key, value in table.items()}


def _as_typed(value: Any, option: Setting) -> Any:
    """As it would be typed after the flag, so that one parser checks every source."""
    if option.multiple:
        if isinstance(value, dict):
            return [f"{name}={each}" for name, each in value.items()]
        return [str(each) for each in value] if isinstance(value, list) else [str(value)]
    if isinstance(value, dict):
        return ",".join(f"{name}={each}" for name, each in value.items())
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)


def _refuse_unknown(settings: Mapping[str, Any], ctx: click.Context, own: click.Command) -> None:
    """A misspelt `model` must not quietly send the documents to the default provider."""
    group = ctx.find_root().command
    assert isinstance(group, click.Group)
    commands = (group.get_command(ctx, name) or own for name in group.list_commands(ctx))
    known, flags = {"keys"}, set()
    while (unknown := settings.keys() - known) and (command := next(commands, None)):
        known |= {option.key for option in command.params if isinstance(option, Setting)}
        flags |= {flag for option in command.params for flag in option.opts}
    if unknown:
        if (flag := f"--{min(unknown).replace('_', '-')}") in flags:
            raise InputError(f"{FILE} cannot set '{min(unknown)}'. Take it out, and give {flag} on the command line.")
        close = difflib.get_close_matches(min(unknown), known, 1)
        hint = f"Did you mean '{close[0]}'?" if close else "Settings are the long option names, at the top level."
        raise InputError(f"{FILE} has an unknown setting '{min(unknown)}'. {hint}")
