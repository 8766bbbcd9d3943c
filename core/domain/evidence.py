"""Requests with a known right skill, and what a change to the index does to them."""

from enum import StrEnum

from msgspec import Struct


class RequestSource(StrEnum):
    SAVED = "saved"
    TRANSCRIPT = "transcript"
    SKILL = "skill"  # a line under a skill's own "when to use" heading


class Request(Struct, frozen=True):
    text: str
    wanted: str  # the name of the skill that it should lead to
    source: RequestSource


class Shift(Struct, frozen=True):
    """A request that would no longer lead to its skill."""

    request: str
    skill: str
    first: str | None
    own_case: bool
    source: RequestSource


class Evidence(Struct, frozen=True):
    replayed: int  # the requests that concern the skills involved
    shifts: tuple[Shift, ...]
    problem: str | None = None  # why the past requests could not be read
    picked_before: int = 0
    picked_after: int = 0
    drop: int = 0  # the fall in picks that is firm enough to object to
    by_model: bool = False  # otherwise the picks are the lexical ranker's
