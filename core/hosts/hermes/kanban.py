"""The skills that Hermes's kanban boards give to this profile's workers."""

from collections.abc import Iterator
from pathlib import Path

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.snapshot import Problem
from trimtab.core.hosts.hermes.bindings import Binding
from trimtab.core.hosts.hermes.discovery import profile_name, profiles_beside
from trimtab.core.hosts.shared.config_list import names_in
from trimtab.core.hosts.shared.database import opened

_BOARD = "kanban.db"
_NAMED_IN_HERMES = ("sdlc-review", "requesting-code-review", "humanizer")  # for its reviews and its swarms
_OPEN_TASKS = "SELECT * FROM tasks WHERE status NOT IN ('done', 'archived') AND lower(coalesce(assignee, ?1)) = ?1"


def bindings_on_boards(home: Path, problems: list[Problem]) -> list[Binding]:
    """The boards are in the root, and serve every profile."""
    root, found = profiles_beside(home)[0], list[Binding]()
    for board in (root / _BOARD, *sorted(root.glob(f"kanban/boards/*/{_BOARD}"))):
        try:
            found += _bindings_on(board, profile_name(home))
        except Unreadable as error:
            problems.append(
                Problem(str(board), f"{error.cause}; the skills that its tasks name are not protected from archiving")
            )
    return found


def _bindings_on(board: Path, profile: str) -> Iterator[Binding]:
    with opened(board, board, "tasks") as database:
        if database is None or not database.execute("SELECT 1 FROM tasks LIMIT 1").fetchone():
            return
        for task in map(dict, database.execute(_OPEN_TASKS, [profile])):
            yield from (Binding(name, f"the kanban task {task.get('id')}") for name in names_in(task.get("skills")))
        yield from (Binding(name, "Hermes's kanban") for name in _NAMED_IN_HERMES)
