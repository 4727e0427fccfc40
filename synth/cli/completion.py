"""`synth completion`."""

import click
from click.shell_completion import get_completion_class


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print the script that makes Tab complete commands, options, metrics and paths.

    Put the line for your shell in ~/.bashrc, ~/.zshrc (after compinit) or config.fish.

    \b
    Examples:
      eval "$(synth completion bash)"
      eval "$(synth completion zsh)"
      synth completion fish | source
    """
    completion = get_completion_class(shell)
    assert completion  # click has all three
    click.echo(completion(ctx.find_root().command, {}, "synth", "_SYNTH_COMPLETE").source().encode())
