"""A change of a memory file's cap, as a host works it out and as it goes into a draft."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from trimtab.core.domain.intents import Intent, SetLimit
from trimtab.core.domain.memory import Target
from trimtab.core.journal.draft import Draft

_CHARS_PER_TOKEN = 4  # in English prose


class CapEdit(Struct, frozen=True):
    """The config's text now and afterwards. `notes` say when the agent notices, and what else the setting governs."""

    path: str
    before: str
    after: str
    notes: tuple[str, ...]
    warnings: tuple[str, ...] = ()


def stage_cap(intents: Sequence[Intent], draft: Draft, edit_cap: Callable[[Target, int], CapEdit]) -> list[str]:
    """Returns what the operator should be told. The gate lets only one cap change at a time."""
    intent = next((intent for intent in intents if isinstance(intent, SetLimit)), None)
    if intent is None:
        return []
    edit = edit_cap(intent.target, intent.chars)
    draft.expect(edit.path, edit.before)
    draft.write(edit.path, edit.after, 0o600)
    return [_cost(intent), *edit.notes]


def _cost(intent: SetLimit) -> str:
    change = abs(intent.chars - intent.was)
    return (
        f"Once full, the file costs {intent.chars:,} characters on every turn, or about "
        f"{intent.chars // _CHARS_PER_TOKEN:,} tokens. That is {change:,} characters "
        f"(about {change // _CHARS_PER_TOKEN:,} tokens) {'more' if intent.chars > intent.was else 'less'} than before."
    )
