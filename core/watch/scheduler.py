"""Which job is due. All that it goes by is on disk, so a restart neither repeats nor skips one."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from threading import Event

from trimtab.core.audit.daily import last_audit
from trimtab.core.changes.approval import due_changes
from trimtab.core.domain.curator import Pause
from trimtab.core.domain.errors import Busy, TrimtabError
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.watch.activity import Activity, Tail
from trimtab.core.watch.jobs import Jobs, passes_of
from trimtab.core.workspace import Workspace

_RETRY = timedelta(minutes=5)


class Scheduler:
    """The pass and the audit wait out `delay` first, so that a short visit to the dashboard leaves no proposals."""

    def __init__(
        self,
        workspace: Workspace,
        tail: Tail,
        report: Callable[[str], None],
        stop: Event,
        delay: timedelta = timedelta(),
    ) -> None:
        self._workspace, self._tail, self._report, self._stop = workspace, tail, report, stop
        self._jobs = Jobs(workspace, report, stop)
        self._held = dict.fromkeys(("curator pass", "audit"), workspace.clock() + delay)

    def tick(self, snapshot: Snapshot) -> None:
        """Run what is due. `snapshot` need only be recent."""
        if not any(self._due(snapshot)):
            return
        with suppress(Busy), self._workspace.alone("jobs", "Another process is running the jobs."):
            for name, job in self._due(self._workspace.snapshot()):
                try:
                    for message in self._workspace.recover():
                        self._report(message)
                    job()
                except Busy:
                    continue
                except (TrimtabError, OSError) as error:
                    self._held[name] = self._workspace.clock() + _RETRY
                    if not self._stop.is_set():
                        self._report(f"The {name} failed, and will be tried again. {error}")

    def _due(self, snapshot: Snapshot) -> Iterator[tuple[str, Callable[[], None]]]:
        activity, now = self._tail.now(snapshot), self._workspace.clock()
        far, audited = activity.distance, last_audit(self._workspace).at
        unfinished = activity.progress.behind or activity.progress.failures
        catching_up = unfinished and snapshot.settings.model.enabled and _cooled(activity, now)
        reviewing = activity.automatic and not activity.problem
        jobs: list[tuple[str, object, Callable[[], None]]] = [
            *(("deferred change", True, partial(self._jobs.finish, d)) for d in due_changes(self._workspace, snapshot)),
            ("review", reviewing and (far.due or catching_up), self._jobs.review),
            ("review", reviewing and far.flush and not (far.due or catching_up), partial(self._jobs.review, far.flush)),
            ("curator pass", self._pass_is_due(snapshot, activity, now), self._jobs.curate),
            ("audit", _elapsed(audited, snapshot.settings.watch.audit_hours, now), self._jobs.audit),
        ]
        for name, due, job in jobs:
            if due and now >= self._held.get(name, now) and not self._stop.is_set():
                yield name, job

    def _pass_is_due(self, snapshot: Snapshot, activity: Activity, now: datetime) -> bool:
        """With the transcripts unreadable, the agent is not known to be idle."""
        curator, settings = snapshot.curator, snapshot.settings.watch
        hours = settings.curator_hours or max(curator.interval_hours, 1)
        return (
            curator.pause is not Pause.ALL
            and not (curator.obstacle or activity.problem)
            and _elapsed(activity.last_active, settings.idle_hours, now)
            and all(_elapsed(last, hours, now) for last in (curator.last_run, passes_of(self._workspace).read().at))
        )


def _cooled(activity: Activity, now: datetime) -> bool:
    """However short the cooldown is set, a model that fails is not asked again at once."""
    rested = not activity.progress.failures or _elapsed(activity.progress.at, _RETRY / timedelta(hours=1), now)
    return rested and not activity.distance.not_before


def _elapsed(last: datetime | None, hours: float, now: datetime) -> bool:
    """A time far ahead comes from a clock that was wrong, and holds nothing up."""
    return last is None or now - last >= timedelta(hours=hours) or last - now > timedelta(days=1)
