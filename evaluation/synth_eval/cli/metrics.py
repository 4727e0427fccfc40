"""`synth metrics`."""

from typing import TYPE_CHECKING

import click

from synth.cli.options import completing, json_option

if TYPE_CHECKING:
    from synth_eval.metrics.catalog import Entry


def metric_names() -> list[str]:
    from synth_eval.metrics.catalog import CATALOG

    return list(CATALOG)


@click.command("metrics")
@click.argument("name", required=False, shell_complete=completing(metric_names))
@click.option("--reference", is_flag=True, help="Print the reference page, in Markdown.")
@json_option
def command(name: str | None, reference: bool, as_json: bool) -> int:
    """List the metrics, or explain the one called NAME.

    \b
    Example:
      synth metrics faithfulness
    """
    from synth.cli.terminal import print_json
    from synth_eval.metrics.catalog import CATALOG, entry, find
    from synth_eval.metrics.reference import reference_page

    entries = [entry(kind) for kind in ([find(name)] if name else CATALOG.values())]
    if as_json:
        print_json([each.model_dump(mode="json") for each in entries])
    elif reference:
        click.echo(reference_page(entries).encode(), nl=False)
    elif name:
        _explain(entries[0])
    else:
        _list(entries)
    return 0


def _list(entries: "list[Entry]") -> None:
    from rich.table import Table

    from synth.cli.terminal import console, print_table, say

    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(style="dim", no_wrap=True)
    for place, each in enumerate(entries):
        if not place or each.category != entries[place - 1].category:
            table.add_row(f"\n{each.category}" if place else each.category, style="bold")
        table.add_row(f"  {each.name}", "judge" if each.requires_llm_judge else "free", each.summary.replace("`", ""))
    out = console()
    print_table(out, table)
    out.print()
    say(out, "Every score is from 0 to 1, and higher is better. `synth metrics NAME` explains one.")


def _explain(entry: "Entry") -> None:
    from synth.cli.terminal import console, print_card, say
    from synth_eval.metrics.reference import facts, type_and_default

    out = console()
    say(out, entry.name, "bold")
    print_card(
        out, [("score", entry.description.replace("`", "")), *((label.lower(), text) for label, text in facts(entry))]
    )
    print_card(
        out, [(each.name, f"{each.description} ({', '.join(type_and_default(each))})") for each in entry.parameters]
    )
