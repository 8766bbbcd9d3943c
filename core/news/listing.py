"""List the agent's changes, with the losses first."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from trimtab.core.attention import Glance
from trimtab.core.changes.differences import differences
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.domain.steps import PutFile
from trimtab.core.history.events import Event, EventKind
from trimtab.core.history.last_look import LastLook
from trimtab.core.history.revert import archived_copy, stands, undone_ids
from trimtab.core.memory.directives import states_rule
from trimtab.core.news.losses import losses, sentences_with
from trimtab.core.news.records import Concern, Loss, News
from trimtab.core.safety.secrets import mask
from trimtab.core.workspace import Workspace

_MOST_EVENTS = 600  # the latest, which are all that is looked through
_MOST_SKILL_EVENTS = 100
_LONGEST_LINE = 400


def news_of(workspace: Workspace, glance: Glance, look: LastLook) -> list[News]:
    """A loss stays until it is put right or dismissed. Any other change is listed only while it is unread."""
    snapshot, events = glance.snapshot, glance.record.events[-_MOST_EVENTS:]
    settled = undone_ids(events, glance.changes) | glance.decisions.dismissed
    lost = {loss.event.id: loss for loss in losses(events, snapshot)}
    fresh = [event for event in reversed(events) if event.id not in settled and not look.is_cleared(event)]
    found = [
        *(_of_entry(event, look, lost.get(event.id)) for event in fresh if event.target),
        *_of_skills(workspace, snapshot, [event for event in fresh if not event.target], look),
    ]
    listed = (news for news in found if news.unread or news.concern is not Concern.NONE)
    return sorted(
        listed,
        key=lambda news: (news.concern is Concern.NONE, not news.unread, news.concern, -news.event.at.timestamp()),
    )


def _of_entry(event: Event, look: LastLook, loss: Loss | None) -> News:
    if loss is None:
        return News(event, Concern.NONE, look.is_unread(event), (event.after or event.before,))
    concern = Concern.RULE_REWORDED if loss.nearest else Concern.RULE_LOST if loss.rules else Concern.VALUE_LOST
    whole = () if event.after else tuple(sentences_with(loss.rules, mask(event.before)))  # clauses read badly alone
    return News(event, concern, look.is_unread(event), whole or loss.rules or loss.values, loss)


def _of_skills(workspace: Workspace, snapshot: Snapshot, events: Sequence[Event], look: LastLook) -> Iterator[News]:
    for n, event in enumerate(events):
        unread = look.is_unread(event)
        if event.what is EventKind.GONE:
            if stands(workspace, snapshot, event):
                archived = archived_copy(snapshot, event) is not None
                yield News(event, Concern.NONE if archived else Concern.SKILL_DELETED, unread, archived=archived)
        elif event.what is EventKind.CREATED or not unread or n >= _MOST_SKILL_EVENTS:
            yield News(event, Concern.NONE, unread)
        else:
            concern, quotes = _edit_of(workspace, event.steps)
            yield News(event, concern, unread, quotes)


@lru_cache(maxsize=2 * _MOST_SKILL_EVENTS)
def _edit_of(workspace: Workspace, steps: tuple[PutFile, ...]) -> tuple[Concern, tuple[str, ...]]:
    """The lines that say the most about an edit to a skill. A rule counts as lost only if none took its place."""
    prose = [file for file in differences(steps, workspace.blob) if file.path.lower().endswith(".md")]
    old, new = (_lines("\n".join(texts)) for texts in ([f.before for f in prose], [f.after for f in prose]))
    gone, come = [line for line in old if line not in new], [line for line in new if line not in old]
    rules_gone, rules_come = (tuple(filter(states_rule, lines[:500])) for lines in (gone, come))
    if rules_come:
        return Concern.SKILL_RULE_ADDED, rules_come
    return (Concern.SKILL_RULE_LOST, rules_gone) if rules_gone else (Concern.NONE, tuple(come[:3]))


def _lines(text: str) -> dict[str, None]:
    return dict.fromkeys(filter(None, (line.strip(" \t-*#>")[:_LONGEST_LINE] for line in mask(text).splitlines())))
