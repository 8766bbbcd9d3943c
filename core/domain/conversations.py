"""What the host's transcripts say."""

import hashlib
from datetime import UTC, datetime
from enum import StrEnum
from typing import Self

from msgspec import Struct

from trimtab.core.domain.staged import EntryWrite, SkillWrite


class Conversation(Struct, frozen=True):
    id: str
    title: str
    started: datetime


class OpenConversation(Struct, frozen=True):
    """One that the transcripts do not say has ended."""

    id: str
    title: str
    last: datetime  # its latest message
    skills: frozenset[str]  # those that it has loaded, by what the agent or the user called them


class UserRequest(Struct, frozen=True):
    """What the user said last before the agent loaded a skill."""

    text: str
    skill: str


class Call(Struct, frozen=True):
    """One use of the agent's memory or skill tool."""

    conversation: Conversation
    message: int
    at: datetime
    writes: tuple[EntryWrite | SkillWrite, ...]


class SaveAttempt(Struct, frozen=True):
    """A use of the agent's memory tool that either succeeded, or was `refused` because the file was full."""

    at: datetime
    writes: tuple[EntryWrite, ...]
    refused: bool


class Role(StrEnum):
    USER = "user"
    AGENT = "agent"
    TOOL = "tool"


class Result(StrEnum):
    """How a tool call, or a whole run, stands."""

    RUNNING = "running"
    OK = "ok"
    STAGED = "staged"
    FAILED = "failed"
    BLOCKED = "blocked"
    STOPPED = "stopped"


class Store(StrEnum):
    MEMORY = "memory"
    SKILL = "skill"


class ToolUse(Struct, frozen=True):
    id: str
    tool: str
    text: str  # what it is about: the command, the path, the entry
    writes: Store | None = None


class Message(Struct, frozen=True):
    """`text` is the speaker's own. A tool's output, and whatever the host put into a user's turn, is `fetched`."""

    id: int  # rises through the transcripts
    conversation: str
    role: Role
    at: datetime
    text: str = ""
    fetched: str = ""
    uses: tuple[ToolUse, ...] = ()
    answers: str = ""  # the id of the use that this is the result of
    result: Result = Result.OK
    attended: bool = True  # false in a scheduled job, or where one agent instructs another
    last: bool = False  # the host has closed its conversation

    @property
    def is_turn(self) -> bool:
        return self.role is Role.USER and bool(self.text)


class Mark(Struct, frozen=True):
    """A place in the transcripts. The time tells whether they are still the same ones."""

    message: int = 0
    at: datetime | None = None


class Quote(Struct, frozen=True):
    """A message that a proposal rests on."""

    conversation: str
    message: int
    role: Role
    at: datetime
    text: str


class Moment(StrEnum):
    CALLED = "called"
    RETURNED = "returned"
    TURN_ENDED = "turn ended"
    CLOSED = "closed"


class Signal(Struct, frozen=True, omit_defaults=True):
    """What the agent has told the hook. It is stored, so part of the state format."""

    moment: Moment
    at: datetime
    conversation: str
    turn: str = ""
    use: ToolUse | None = None
    result: Result = Result.OK
    seconds: float | None = None

    @classmethod
    def of_now(
        cls, moment: Moment, session: object, turn: object, use: ToolUse | None, result: Result, ms: object
    ) -> Self:
        seconds = ms / 1000 if isinstance(ms, int | float) else None
        return cls(moment, datetime.now(UTC), str(session), str(turn or ""), use, result, seconds)


class RefusedSave(Struct, frozen=True):
    """`write` is a fact that the agent could not save, and `writes` are all that still stand of its call."""

    at: datetime
    write: EntryWrite
    writes: tuple[EntryWrite, ...]

    @property
    def id(self) -> str:
        return hashlib.sha256(f"refused {self.write.target} {self.write.text}".encode()).hexdigest()[:8]
