"""How far off the next review is. A pure function of the latest messages."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from msgspec import Struct

from trimtab.core.domain.conversations import Message, Role, Store
from trimtab.core.domain.settings import ReviewSettings
from trimtab.core.review.progress import ReviewProgress

_MID_TURN = timedelta(minutes=2)  # a review waits this long for a turn to end
_MOST_DOUBLINGS = 6


class Distance(Struct, frozen=True):
    """The turns and tool calls that count toward the next review, and all the turns that no review has read."""

    turns: int
    tool_calls: int
    unreviewed: int
    reached: bool
    not_before: datetime | None  # the end of the cooldown, if it is still to come
    due: bool
    flush: str | None  # a conversation that has ended with enough unread


def distance(
    unread: Sequence[Message],
    closed: Collection[str],
    progress: ReviewProgress,
    settings: ReviewSettings,
    now: datetime,
) -> Distance:
    """`closed` are conversations that the hook has seen end. The cooldown doubles with each failure of the model."""
    turns = calls = 0
    for message in unread:
        turns += message.is_turn
        for use in message.uses:
            turns = 0 if use.writes is Store.MEMORY else turns
            calls = 0 if use.writes is Store.SKILL else calls + 1
    cooldown = timedelta(minutes=settings.cooldown_minutes) * 2 ** min(progress.failures, _MOST_DOUBLINGS)
    cooling = progress.at + cooldown if progress.at and progress.at <= now < progress.at + cooldown else None
    waiting = Counter(message.conversation for message in unread if message.is_turn)
    lasts = {message.conversation: message for message in unread}
    ended = (
        name
        for name, last in lasts.items()
        if waiting[name] >= settings.flush_turns
        if last.last or name in closed or now - last.at >= timedelta(minutes=settings.ended_minutes)
    )
    reached = turns >= settings.turns or calls >= settings.tool_calls
    busy = any((last.role is not Role.AGENT or last.uses) and now - last.at < _MID_TURN for last in unread[-1:])
    due = reached and not busy and not cooling
    return Distance(turns, calls, waiting.total(), reached, cooling, due, next(ended, None))
