"""Poll the agent's current activity. Cheap while it is idle."""

import os
from contextlib import suppress
from datetime import datetime, timedelta
from threading import Lock

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.domain.conversations import Mark, Message, Moment, Signal
from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.journal.signal_log import SIGNALS, read_signals
from trimtab.core.review.progress import FILE, FIRST_READING, Cursor, ReviewProgress, progress_of
from trimtab.core.review.triggers import Distance, distance
from trimtab.core.watch.runs import Run, runs_in
from trimtab.core.watch.todays_skills import loaded_today
from trimtab.core.workspace import Workspace

_FRESH = timedelta(seconds=10)  # for so long, what time alone changes may lag


class Activity(Struct, frozen=True):
    messages: list[Message]  # the latest
    runs: list[Run]
    distance: Distance
    progress: ReviewProgress
    automatic: bool  # whether reviews run by themselves
    last_active: datetime | None
    problem: str | None = None
    loaded_today: list[str] = []  # the names of skills


class Tail:
    """Follows the end of the transcripts, and the hook's signals."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._lock = workspace, Lock()
        self._revision: object = None
        self._messages: list[Message] = []
        self._unread: list[Message] = []
        self._signals: list[Signal] = []
        self._progress = ReviewProgress()
        self._found = (Mark(), 0)
        self._problem: str | None = None
        self._latest: tuple[object, datetime, Activity] | None = None

    def now(self, snapshot: Snapshot) -> Activity:
        with self._lock:
            now, revision = self._workspace.clock(), self._revised()
            if revision != self._revision:
                self._read(revision)
            basis = (revision, snapshot.settings, snapshot.host_reviews)
            if not self._latest or self._latest[0] != basis or abs(now - self._latest[1]) >= _FRESH:
                self._latest = basis, now, self._activity(snapshot, now)
                self._revision = None if self._problem else self._revision
            return self._latest[2]

    def _revised(self) -> object:
        found = [self._workspace.host.transcripts.revision()]
        for name in (SIGNALS, FILE):
            with suppress(OSError):
                status = os.stat(self._workspace.state.path / name)
                found.append((status.st_ino, status.st_size, status.st_mtime_ns))
        return found

    def _read(self, revision: object) -> None:
        transcripts, self._revision = self._workspace.host.transcripts, revision
        self._progress = progress_of(self._workspace).read()
        cursor = self._progress.rules or Cursor()
        try:
            self._signals = read_signals(self._workspace.state.path)  # first, so that no call is known only from here
            self._messages = transcripts.latest(FIRST_READING)
            if self._found[0] != cursor.mark or not self._messages or self._messages[-1].id < self._found[1]:
                self._found = cursor.mark, transcripts.find(cursor.mark)
        except Unreadable as error:
            self._problem = str(error)
        else:
            self._unread = cursor.unread([message for message in self._messages if message.id > self._found[1]])
            self._problem = None

    def _activity(self, snapshot: Snapshot, now: datetime) -> Activity:
        settings, lasts = snapshot.settings.review, {message.conversation: message.at for message in self._messages}
        ends = (signal for signal in self._signals if signal.moment is Moment.CLOSED)
        closed = {end.conversation for end in ends if end.at >= lasts.get(end.conversation, end.at)}
        silence = timedelta(minutes=max(settings.ended_minutes, 1))
        progress = self._progress if snapshot.settings.model.enabled else replace(self._progress, failures=0)
        runs = runs_in(self._messages, self._signals, now, silence)
        far = distance(self._unread, closed, progress, settings, now)
        reviews = not snapshot.host_reviews if settings.enabled is None else settings.enabled
        last_active = max([*lasts.values(), *(signal.at for signal in self._signals)], default=None)
        loaded = loaded_today(self._workspace, snapshot, now)
        return Activity(self._messages, runs, far, self._progress, reviews, last_active, self._problem, loaded)
