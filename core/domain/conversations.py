"""What the host's transcripts say."""

from datetime import datetime

from msgspec import Struct

from trimtab.core.domain.staged import EntryWrite, SkillWrite


class Conversation(Struct, frozen=True):
    id: str
    title: str
    started: datetime


class Request(Struct, frozen=True):
    """What the user said last before the agent loaded a skill."""

    text: str
    skill: str


class Call(Struct, frozen=True):
    """One use of the agent's memory or skill tool."""

    conversation: Conversation
    message: int
    at: datetime
    writes: tuple[EntryWrite | SkillWrite, ...]
