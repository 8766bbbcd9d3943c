"""Record the versions that are on disk now, and let old ones go."""

from contextlib import suppress
from datetime import timedelta

from trimtab.core.domain.errors import Refused, TrimtabError
from trimtab.core.domain.snapshot import Problem
from trimtab.core.history.events import AgentHistory
from trimtab.core.hosts.capabilities import UsageFromTranscripts
from trimtab.core.journal.versions import KnownFiles, apply_observation, same_content
from trimtab.core.text.files import MAX_TEXT_BYTES, MEGABYTE
from trimtab.core.workspace import Workspace

_PATIENCE = 0.5  # seconds: whoever holds Trimtab's lock, the next look sees as much


def record_versions(workspace: Workspace) -> list[Problem]:
    """Read-only, or on a home that is not ours to write, nothing is recorded."""
    host, versions = workspace.host, workspace.versions
    if workspace.read_only:
        return []
    try:
        _keep_usage(workspace)
        files = host.files.learned()
        if (versions.is_current(files) and _expired(workspace) < 2) or not (files or versions.read()):
            return []
        with suppress(Refused), workspace.state.writing(_PATIENCE):
            if not (history := workspace.history()).unfinished:
                versions.record(host.files.learned(), history.changes, host.files.is_learned, workspace.clock())
                if (count := _expired(workspace)) > 1:
                    versions.compact(count, AgentHistory(workspace, versions.read()[:count]).first_seen())
    except (TrimtabError, OSError) as error:
        return [Problem(workspace.state_label, f"versions are not being recorded: {error}")]
    return []


def _keep_usage(workspace: Workspace) -> None:
    """Transcripts get deleted, so what they say of use is kept while they are there."""
    if isinstance(host := workspace.host, UsageFromTranscripts) and host.usage_to_keep(workspace.clock()):
        with suppress(Refused), workspace.state.writing(_PATIENCE), workspace.agent_locked(()):
            if not workspace.history().unfinished and (kept := host.usage_to_keep(workspace.clock())):
                workspace.state.disk.write(kept[0], kept[1].encode(), 0o600)


def _expired(workspace: Workspace) -> int:
    """How many of the first observations are past their time, or keep more than there is room for."""
    (settings, unreadable), observations, known = workspace.read_settings(), workspace.versions.read(), KnownFiles()
    if unreadable:
        return 0  # the settings may ask for more to be kept than the defaults do
    displaced = []
    for observation in observations:
        files = observation.files
        gone = (known[path] for path in files if path in known and not same_content(files[path], known[path]))
        displaced.append(
            sum(version.stamp[0] for version in gone if version.stamp and version.stamp[0] <= MAX_TEXT_BYTES)
        )
        apply_observation(known, observation)
    limit, kept = workspace.clock() - timedelta(days=settings.retention_days), sum(displaced)
    for count, (observation, size) in enumerate(zip(observations, displaced, strict=True)):
        if count and observation.at >= limit and kept <= settings.retention_megabytes * MEGABYTE:
            return count
        kept -= size
    return len(observations)
