"""Write the JSON Schemas in this folder from the models. Run it with `make schemas`."""

import json
from pathlib import Path

import click
from synth_eval.calibration.report import Calibration
from synth_eval.comparison.shapes import Comparison
from synth_eval.metrics import catalog
from synth_eval.plan import Plan
from synth_eval.record.run_file import RunFile
from synth_eval.redteam.grid import RedTeamRun

from synth.cli.main import synth
from synth.cli.settings import Setting
from synth.model.audit import Audit
from synth.model.check import CheckReport
from synth.model.document import GivenChunk
from synth.model.golden import ConversationalGolden, Golden
from synth.model.journal import Action, Entry
from synth.model.run import Estimate, Summary
from synth.model.sync import SyncState

_TYPES = {"integer": "integer", "float": "number", "boolean": "boolean"}


def _setting(option: Setting) -> dict[str, object]:
    kind: object = _TYPES.get(option.type.name.split()[0], "string")
    if option.key in ("evolutions", "custom_evolution", "persona", "variation"):
        kind = ["string", "array", "object"]
    elif option.multiple:
        kind = ["string", "array"]
    return {"type": kind, "description": option.help}


def _settings() -> dict[str, object]:
    context = click.Context(synth)
    commands = filter(None, (synth.get_command(context, name) for name in synth.list_commands(context)))
    options = [option for command in commands for option in command.params if isinstance(option, Setting)]
    keys = {"type": "object", "additionalProperties": {"type": "string"}}
    return {
        "title": "synth.toml",
        "type": "object",
        "properties": {**{option.key: _setting(option) for option in options}, "keys": keys},
    }


def schemas() -> dict[str, str]:
    found = {
        "golden": Golden.model_json_schema(),
        "conversational-golden": ConversationalGolden.model_json_schema(),
        "review-action": Action.model_json_schema(),
        "check-report": CheckReport.model_json_schema(),
        "sync-state": SyncState.model_json_schema(),
        "chunk": GivenChunk.model_json_schema(),
        "journal-entry": Entry.model_json_schema(),
        "generate-summary": Summary.model_json_schema(),
        "generate-estimate": Estimate.model_json_schema(),
        "audit": Audit.model_json_schema(),
        "run": RunFile.model_json_schema(),
        "plan": Plan.model_json_schema(),
        "comparison": Comparison.model_json_schema(),
        "metric": catalog.Entry.model_json_schema(),
        "calibration": Calibration.model_json_schema(),
        "redteam-run": RedTeamRun.model_json_schema(),
        "settings": _settings(),
    }
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {f"{name}.schema.json": json.dumps(dialect | schema, indent=2) + "\n" for name, schema in found.items()}


if __name__ == "__main__":
    for file_name, text in schemas().items():
        (Path(__file__).parent / file_name).write_bytes(text.encode())
