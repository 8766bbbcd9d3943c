"""Logs of events, behind the Transcripts protocol."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from itertools import islice
from threading import Lock

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.domain.conversations import (
    Call,
    Conversation,
    Mark,
    Message,
    OpenConversation,
    Role,
    SaveAttempt,
    UserRequest,
)
from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.staged import EntryWrite, SkillWrite
from trimtab.core.hosts.base.logs import Event, EventLog, event_of

_GLANCE, _WHOLE = 4000, 400_000  # characters of a message
_SEARCHED = 5000  # the latest messages, for requests that led to a skill
_OPENING = 200  # events, among which a conversation has its first message


class LoggedMessage(Struct, frozen=True):
    """A message, with the skills that it loads and what it writes to memory or to a skill."""

    message: Message
    skills: tuple[str, ...] = ()
    writes: tuple[EntryWrite | SkillWrite, ...] = ()


class _Read(Struct):
    origin: object
    revision: object = None
    position: int = 0
    heard: list[LoggedMessage] = []


class LogTranscripts:
    """A message's id is its time in microseconds, since the logs have no numbers that run through them all."""

    def __init__(
        self,
        logs: Callable[[], list[EventLog]],
        hear: Callable[[Event, EventLog], Iterable[LoggedMessage]],
        stamp: Callable[[], object] | None = None,
    ) -> None:
        """`stamp` is a revision that costs less than listing the logs."""
        self._logs, self._hear, self._stamp = logs, hear, stamp
        self._read: dict[str, _Read] = {}
        self._lock = Lock()

    def revision(self) -> object:
        try:
            return self._stamp() if self._stamp else [(log.place, log.revision) for log in self._logs()]
        except Unreadable as error:
            return str(error)

    def conversations(self) -> list[Conversation]:
        found = filter(None, map(self._conversation, self._logs()))
        return sorted(found, key=lambda conversation: conversation.started, reverse=True)

    def requests(self) -> list[UserRequest]:
        asked: dict[str, str] = {}
        found = []
        for heard in self._newest(_SEARCHED):
            if heard.message.role is Role.USER and heard.message.text:
                asked[heard.message.conversation] = heard.message.text[:2000]
            found += [
                UserRequest(text, skill) for skill in heard.skills if (text := asked.get(heard.message.conversation))
            ]
        return list(dict.fromkeys(reversed(found)))

    def calls(self, since: datetime, until: datetime) -> list[Call]:
        found = [
            Call(conversation, heard.message.id, heard.message.at, heard.writes)
            for log in self._logs()
            if log.updated >= since.timestamp() and (conversation := self._conversation(log))
            for heard in (self._heard(log) if conversation.started <= until else ())
            if heard.writes and since <= heard.message.at <= until
        ]
        return sorted(found, key=lambda call: -call.message)

    def save_attempts(self) -> list[SaveAttempt]:
        return []

    def latest(self, limit: int) -> list[Message]:
        messages = (heard.message for heard in self._newest(limit))
        return [
            replace(message, text=message.text[:_GLANCE], fetched=message.fetched[:_GLANCE]) for message in messages
        ]

    def after(self, message: int, limit: int) -> list[Message]:
        found: list[LoggedMessage] = []
        for heard in (self._heard(log) for log in self._logs() if _latest_id(log) > message):
            found += heard[(start := bisect_right(heard, message, key=_id)) : start + limit]
        return [heard.message for heard in sorted(found, key=_id)[:limit]]

    def leading_to(self, message: Message, limit: int) -> list[Message]:
        heard = next((self._heard(log) for log in self._logs() if log.id == message.conversation), [])
        end = bisect_left(heard, message.id, key=_id)
        return [recent.message for recent in heard[max(end - limit, 0) : end]]

    def find(self, mark: Mark) -> int:
        return min(mark.message, round(mark.at.timestamp() * 1e6) + 999) if mark.at else 0

    def open_since(self, since: datetime) -> list[OpenConversation]:
        recent = ((log, self._heard(log)) for log in self._logs() if log.updated >= since.timestamp())
        return [
            OpenConversation(log.id, heard[0].message.text[:200], last, frozenset(s for h in heard for s in h.skills))
            for log, heard in recent
            if heard and (last := heard[-1].message.at) > since
        ]

    def last_uses(self) -> Mapping[str, datetime]:
        return {}  # the snapshot has them already

    def _newest(self, limit: int) -> list[LoggedMessage]:
        """Only the logs that they are in stay in memory."""
        found: list[LoggedMessage] = []
        for log in sorted(self._logs(), key=lambda log: -log.updated):
            if len(found) >= limit and _latest_id(log) < _id(found[0]):
                break
            found = sorted([*found, *self._heard(log)[-limit:]], key=_id)[-limit:]
        with self._lock:
            current = {heard.message.conversation for heard in found}
            self._read = {
                place: read
                for place, read in self._read.items()
                if not read.heard or read.heard[0].message.conversation in current
            }
        return found

    def _heard(self, log: EventLog) -> list[LoggedMessage]:
        with self._lock:
            read = self._read.get(log.place)
            if read is None or read.origin != log.origin:
                read = self._read[log.place] = _Read(log.origin)
            if read.revision != log.revision:
                for row in log.rows(read.position):
                    for heard in self._in(event_of(row), log):
                        number = max(
                            round(heard.message.at.timestamp() * 1e6), _id(read.heard[-1]) + 1 if read.heard else 0
                        )
                        text, fetched = heard.message.text[:_WHOLE], heard.message.fetched[:_WHOLE]
                        message = replace(heard.message, id=number, text=text, fetched=fetched)
                        read.heard.append(replace(heard, message=message))
                    read.position = row.position
                read.revision = log.revision
            return read.heard

    def _conversation(self, log: EventLog) -> Conversation | None:
        opening = (heard.message for row in islice(log.rows(0), _OPENING) for heard in self._in(event_of(row), log))
        first = next(opening, None)
        return Conversation(log.id, first.text[:200], first.at) if first else None

    def _in(self, event: Event, log: EventLog) -> Iterator[LoggedMessage]:
        yield from self._hear(event, log) if event.get("at") else ()


def _id(heard: LoggedMessage) -> int:
    return heard.message.id


def _latest_id(log: EventLog) -> float:
    return (log.updated + 1) * 1e6
