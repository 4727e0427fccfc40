"""The options that name the application under test."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from synth.cli.options import backing_options, completing, context_config, together
from synth.cli.settings import setting

if TYPE_CHECKING:
    from synth_eval.apps import AppSpec
    from synth_eval.plan import Plan

judge_options = together(
    setting(
        "--judge",
        metavar="MODEL",
        help="[provider:]name[@base-url], or local.  [default: OpenAI with a key, else local]",
    ),
    setting("--model", metavar="MODEL", help="The judge, if --judge is not set. It also answers for baseline."),
)

app_options = together(
    setting(
        "--app",
        metavar="APP",
        shell_complete=completing(lambda: ["baseline", "reference"]),
        help="module:function, an HTTP URL, model:MODEL, baseline or reference.",
    ),
    setting("--plan", type=click.Path(path_type=Path, dir_okay=False), metavar="FILE", help="A test plan in TOML."),
    backing_options("The documents that baseline answers from."),
)
"""With `--no-cache`, which reading the documents heeds."""


def over_plan(name: str, options: Mapping[str, Any], planned: Any) -> Any:
    """A flag comes before the plan, and the plan before variables and synth.toml."""
    source = click.get_current_context().get_parameter_source(name)
    typed = source is click.core.ParameterSource.COMMANDLINE
    return options.get(name) if typed or planned is None else planned


def app_spec(options: dict[str, Any], plan: "Plan", dataset: Path | None = None) -> "AppSpec | None":
    """None if no application is named."""
    app = plan.app
    if not (name := over_plan("app", options, app.name or None)):
        return None
    given = {
        "name": name,
        "timeout": over_plan("timeout", options, app.timeout if "timeout" in app.model_fields_set else None),
        "model": over_plan("model", options, app.model),
        "docs": list(options["docs"]) or None,
        "chunking": context_config(options) if name == "baseline" else None,
        "dataset": dataset,
    }
    return app.model_copy(update={key: value for key, value in given.items() if value is not None})
