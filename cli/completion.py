"""What the shell offers on Tab. It writes nothing, and offers only words that need no quoting."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

import typer

from trimtab.core.changes.proposal_store import waiting_ids
from trimtab.core.domain.errors import TrimtabError
from trimtab.core.hosts.registry import KINDS, find_homes
from trimtab.core.workspace import Workspace, open_workspace


def hosts() -> list[str]:
    return [kind.NAME for kind in KINDS]


def profiles(context: typer.Context, incomplete: str) -> list[str]:
    return _offered(
        context, incomplete, lambda home, host, _: (address.choice or "" for address in find_homes(host, home))
    )


def skill_names(context: typer.Context, incomplete: str) -> list[str]:
    return _offered(context, incomplete, lambda *given: (skill.name for skill in _opened(*given).snapshot().skills))


def waiting_here(context: typer.Context, incomplete: str) -> list[str]:
    return _offered(context, incomplete, lambda *given: _waiting(_opened(*given)))


def known_ids(context: typer.Context, incomplete: str) -> list[str]:
    return _offered(context, incomplete, lambda *given: _known(_opened(*given)))


def _opened(home: Path | None, host: str | None, profile: str | None) -> Workspace:
    return open_workspace(home, host, profile, read_only=True)


def _known(workspace: Workspace) -> list[str]:
    return [*_waiting(workspace), *(change.id for change in workspace.history().changes)]


def _waiting(workspace: Workspace) -> list[str]:
    return [*waiting_ids(workspace), *(write.id for write in workspace.staged())]


def _offered(
    context: typer.Context, start: str, words: Callable[[Path | None, str | None, str | None], Iterable[str]]
) -> list[str]:
    given = context.find_root().params
    if given.get("demo"):
        return []
    try:
        home = Path(given["home"]).expanduser() if given.get("home") else None
        found = set(words(home, given.get("host"), given.get("profile")))
    except (TrimtabError, OSError, RuntimeError):
        return []
    return sorted(word for word in found if word.startswith(start) and re.fullmatch(r"\w[\w.-]*", word))
