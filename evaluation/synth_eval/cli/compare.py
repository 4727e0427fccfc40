"""`synth compare`."""

from pathlib import Path

import click

from synth.cli.options import json_option

_RUN = click.Path(path_type=Path, dir_okay=False)


@click.command("compare")
@click.argument("run_a", type=_RUN)
@click.argument("run_b", type=_RUN)
@click.option("--shared", is_flag=True, help="Leave out the goldens and metrics that differ, instead of refusing.")
@json_option
def command(run_a: Path, run_b: Path, shared: bool, as_json: bool) -> int:
    """Say whether RUN_B is worse than RUN_A, golden by golden. Uses no model.

    It exits with 1 only on a regression beyond noise.

    \b
    Example:
      synth compare main.json branch.json
    """
    from synth.cli.terminal import print_json
    from synth.dataset.content import collector_paused
    from synth_eval.comparison.display import print_comparison
    from synth_eval.comparison.figures import compare_runs
    from synth_eval.record.run_file import load_run

    with collector_paused():
        found = compare_runs(load_run(run_a), load_run(run_b), shared_only=shared)
    if as_json:
        print_json(found.model_dump())
    else:
        print_comparison(found)
    return int(found.verdict == "regression")
