"""`trimtab skills lock` and `verify`."""

from pathlib import Path
from typing import Annotated

import typer

from trimtab.cli.output import emit, show_table, tell
from trimtab.cli.session import Session, command, warn
from trimtab.core.history.manifest import drift, manifest_of, read_manifest, write_manifest
from trimtab.core.text.words import count

File = Annotated[
    Path | None, typer.Argument(metavar="[FILE]", help="The manifest. By default, one in Trimtab's state.")
]


@command()
def lock(session: Session, file: File = None) -> None:
    """Record the version of every live skill in a manifest file.

    Example: trimtab skills lock skills.lock.json
    """
    workspace = session.workspace
    warn((snapshot := session.snapshot).problems)
    manifest = manifest_of(workspace, snapshot)
    written = write_manifest(workspace, manifest, file)
    tell(f"Wrote the versions of {count(len(manifest.skills), 'skill')} to {written}.")
    if session.as_json:
        versions = [{"path": path, "version": locked.version} for path, locked in manifest.skills.items()]
        emit({"path": str(written), "skills": versions})


@command()
def verify(session: Session, file: File = None) -> None:
    """Check the live skills against a manifest. Exits 1 if any differs.

    Example: trimtab skills verify skills.lock.json
    """
    workspace = session.workspace
    locked = read_manifest(workspace, file)
    found = drift(locked, manifest_of(workspace, session.snapshot))
    if session.as_json:
        emit({"ok": not found, "differences": found})
    else:
        rows = ((drift.status, drift.path, ", ".join(drift.files)) for drift in found)
        show_table(
            ("Status", "Skill*", "Files*"),
            rows,
            f"Nothing differs from the manifest: {count(len(locked.skills), 'skill')}.",
        )
    if found:
        raise typer.Exit(1)
