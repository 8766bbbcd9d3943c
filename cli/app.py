"""The global options, and loading the command that is asked for."""

import sys
from collections.abc import Collection, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any

import typer

from trimtab.cli.commands import COMMANDS, GROUP_HELP
from trimtab.cli.completion import hosts, profiles
from trimtab.cli.output import emit, tell
from trimtab.cli.session import GlobalOptions, Session, checked
from trimtab.core.domain.errors import TrimtabError
from trimtab.core.hosts.registry import NAMES

_HELP = ["-h", "--help"]


def trimtab(
    context: typer.Context,
    home: Annotated[Path | None, typer.Option(metavar="DIR", help="The agent's home, exactly this folder.")] = None,
    host: Annotated[
        str | None, typer.Option(metavar="NAME", autocompletion=hosts, help=f"The kind of home: {NAMES}.")
    ] = None,
    profile: Annotated[
        str | None,
        typer.Option(metavar="NAME", autocompletion=profiles, help="Which profile, agent or project in that home."),
    ] = None,
    read_only: Annotated[bool, typer.Option("--read-only", help="Write nothing in the home.")] = False,
    demo: Annotated[bool, typer.Option("--demo", help="Work on a throwaway copy of a built-in home.")] = False,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """See what fills an agent's memory and which of its skills overlap. Nothing changes until you approve.

    With no command, opens the dashboard, or in a pipe prints the status.

    Example: trimtab --demo
    """
    if show_version:
        from importlib.metadata import version

        print(f"trimtab {version('trimtab')}")
        raise typer.Exit
    context.obj = checked(GlobalOptions(home, host, profile, read_only, demo))
    if context.invoked_subcommand is None and not sys.stdout.isatty():
        _loaded("status.status").__wrapped__(Session(context))
    elif context.invoked_subcommand is None:
        workspace = (session := Session(context)).workspace
        if not (sys.stdin.isatty() and sys.stderr.isatty()):
            raise TrimtabError("The dashboard needs a terminal. For a report, run `trimtab status`.")
        from trimtab.tui.app import TrimtabApp  # Textual is slow to load

        sys.setswitchinterval(0.001)  # so that a key does not wait for a worker thread
        dashboard = TrimtabApp(workspace, demo, session.demos.homes if demo else None)
        dashboard.run()
        raise typer.Exit(dashboard.return_code or 0)


def run(arguments: list[str]) -> None:
    try:
        app_for(arguments)(arguments, prog_name="trimtab")
    except (TrimtabError, OSError) as error:
        tell(f"trimtab: {error}")
        if "--json" in arguments:
            emit({"error": str(error)})
        sys.exit(1)


def app_for(arguments: Sequence[str]) -> typer.Typer:
    settings = {"help_option_names": _HELP, "max_content_width": 110}
    app = typer.Typer(pretty_exceptions_enable=False, rich_markup_mode=None, context_settings=settings)
    app.callback(invoke_without_command=True)(trimtab)
    for name in _named(COMMANDS, arguments):
        if isinstance(place := COMMANDS[name], str):
            app.command(name)(_loaded(place))
            continue
        if name in GROUP_HELP:
            group = typer.Typer(help=GROUP_HELP[name], no_args_is_help=True)
        else:
            group = typer.Typer(callback=_loaded(f"{name}.{name}"), invoke_without_command=True)
        for inner in _named(place, arguments):
            hidden = place[inner].endswith(".elsewhere")  # it says where to go instead, whatever its arguments
            anything = {"ignore_unknown_options": hidden, "allow_extra_args": hidden}
            group.command(inner, hidden=hidden, context_settings=anything)(_loaded(place[inner]))
        app.add_typer(group, name=name)
    return app


def _named(names: Collection[str], arguments: Sequence[str]) -> Collection[str]:
    """The commands to load. Help, and the message for a mistyped command, need them all."""
    return [name for name in names if name in arguments and set(_HELP).isdisjoint(arguments)] or names


def _loaded(place: str) -> Any:
    return resolve_name(f"trimtab.cli.{':'.join(place.rsplit('.', 1))}")
