"""The memory files that a command is about."""

from typing import Annotated

import typer

from trimtab.cli.output import tell
from trimtab.cli.session import warn
from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.memory import MemoryFile, Target
from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.domain.snapshot import Snapshot

Only = Annotated[Target | None, typer.Option("--target", case_sensitive=False, help="Just this file.")]


def files_of(snapshot: Snapshot, target: Target | None) -> list[MemoryFile]:
    """One unreadable file is a warning, unless it leaves nothing to work on."""
    files = [file for file in snapshot.memory if target in (None, file.target)]
    if not files:
        tell(f"This kind of home has no {f'{target.upper()}.md' if snapshot.memory and target else 'memory'}.")
    broken = next((file for file in files if file.problem), None)
    if broken and not any(file.entries for file in files):
        raise Unreadable(broken.path, str(broken.problem))
    warn(problem for problem in snapshot.problems if not problem.path.endswith(SKILL_FILE))
    return files
