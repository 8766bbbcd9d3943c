"""The `trimtab` command."""

import os
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

from trimtab.cli import changes, curator, memory, skills, status
from trimtab.cli.output import emit, tell
from trimtab.cli.session import Options, open_home
from trimtab.core.domain.errors import TrimtabError

app = typer.Typer(
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
app.command()(status.status)
app.add_typer(memory.app, name="memory")
app.add_typer(skills.app, name="skills")
app.add_typer(curator.app, name="curator")
app.command()(changes.inbox)
app.command("show")(changes.show_one)
app.command()(changes.apply)
app.command()(changes.reject)
app.command()(changes.history)
app.command()(changes.undo)


@app.callback(invoke_without_command=True)
def trimtab(
    context: typer.Context,
    home: Annotated[Path | None, typer.Option(metavar="DIR", help="The agent's home, exactly this folder.")] = None,
    host: Annotated[str | None, typer.Option(metavar="NAME", help="The kind of agent: hermes.")] = None,
    profile: Annotated[str | None, typer.Option(metavar="NAME", help="One of the host's profiles.")] = None,
    read_only: Annotated[bool, typer.Option("--read-only", help="Write nothing in the home.")] = False,
    demo: Annotated[bool, typer.Option("--demo", help="Work on a throwaway copy of a built-in home.")] = False,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """See what fills an agent's memory and which of its skills overlap. Nothing changes until you approve.

    With no command, opens the dashboard. Try it with: trimtab --demo
    """
    if show_version:
        print(f"trimtab {version('trimtab')}")
        raise typer.Exit
    if demo and (home or profile):
        raise typer.BadParameter("it has a home of its own, so leave out --home and --profile", param_hint="--demo")
    context.obj = Options(home and Path(os.path.expanduser(home)), host, profile, read_only, demo)
    if context.invoked_subcommand is None:
        workspace = open_home(context)
        if not all(stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)):
            raise TrimtabError("The dashboard needs a terminal. For a report, run `trimtab status`.")
        from trimtab.tui.app import TrimtabApp  # Textual is slow to load

        dashboard = TrimtabApp(workspace, demo)
        dashboard.run()
        raise typer.Exit(dashboard.return_code or 0)


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    try:
        app(arguments, prog_name="trimtab")
    except (TrimtabError, OSError) as error:
        tell(f"trimtab: {error}")
        if "--json" in arguments:
            emit({"error": str(error)})
        sys.exit(1)
