"""What the shell offers on Tab. It writes nothing, and offers only words that need no quoting."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

import typer

from trimtab.core.actions.inbox import waiting_ids
from trimtab.core.actions.workspace import Workspace, open_workspace
from trimtab.core.domain.errors import TrimtabError


def skill_names(context: typer.Context, incomplete: str) -> list[str]:
    return _offered(context, incomplete, lambda workspace: (skill.name for skill in workspace.snapshot().skills))


def waiting_here(context: typer.Context, incomplete: str) -> list[str]:
    return _offered(context, incomplete, _waiting)


def known_ids(context: typer.Context, incomplete: str) -> list[str]:
    return _offered(
        context, incomplete, lambda workspace: [*_waiting(workspace), *(one.id for one in workspace.history().changes)]
    )


def _waiting(workspace: Workspace) -> list[str]:
    return [*waiting_ids(workspace), *(one.id for one in workspace.host.staged())]


def _offered(context: typer.Context, start: str, words: Callable[[Workspace], Iterable[str]]) -> list[str]:
    given = context.find_root().params
    if given.get("demo"):
        return []
    try:
        home = Path(given["home"]).expanduser() if given.get("home") else None
        found = set(words(open_workspace(home, given.get("host"), given.get("profile"), read_only=True)))
    except (TrimtabError, OSError, RuntimeError):
        return []
    return sorted(word for word in found if word.startswith(start) and re.fullmatch(r"\w[\w.-]*", word))
