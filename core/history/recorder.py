"""Record the versions that are on disk now, and let old ones go."""

from contextlib import suppress

from trimtab.core.domain.errors import Refused, TrimtabError
from trimtab.core.domain.snapshot import Problem
from trimtab.core.history.retention import is_due, prune
from trimtab.core.hosts.capabilities import UsageFromTranscripts
from trimtab.core.workspace import Workspace

_PATIENCE = 0.5  # seconds: whoever holds Trimtab's lock, the next look sees as much


def record_versions(workspace: Workspace) -> list[Problem]:
    """Read-only, or on a home that is not ours to write, nothing is recorded."""
    host, versions = workspace.host, workspace.versions
    if workspace.read_only:
        return []
    try:
        _keep_usage(workspace)
        files, out_of_sight = host.files.learned(), host.files.is_out_of_sight
        if (versions.is_current(files, out_of_sight) and not is_due(workspace)) or not (files or versions.read()):
            return []
        with suppress(Refused), workspace.state.writing(_PATIENCE):
            if not (history := workspace.log.read()).unfinished:
                files = host.files.learned()
                versions.record(files, history.changes, host.files.is_learned, out_of_sight, workspace.clock())
                prune(workspace)
    except (TrimtabError, OSError) as error:
        return [Problem(workspace.state_label, f"versions are not being recorded: {error}")]
    return []


def _keep_usage(workspace: Workspace) -> None:
    """Transcripts get deleted, so what they say of use is kept while they are there."""
    if isinstance(host := workspace.host, UsageFromTranscripts) and host.usage_to_keep(workspace.clock()):
        with suppress(Refused), workspace.state.writing(_PATIENCE), workspace.agent_locked(()):
            if not workspace.log.read().unfinished and (kept := host.usage_to_keep(workspace.clock())):
                workspace.state.disk.write(kept[0], kept[1].encode(), 0o600)
