"""skills/.curator_state: when the curator last ran, and whether it is paused."""

from collections.abc import Mapping
from typing import Any

from trimtab.core.domain.curator import Pause
from trimtab.core.domain.errors import Unreadable
from trimtab.core.hosts.hermes import layout
from trimtab.core.journal.draft import Draft
from trimtab.core.text.files import BOM, parse_object, render_json
from trimtab.core.text.three_way import revert_fields

KEEP_PROPOSING = "_trimtab_keep_proposing"  # Hermes keeps a key of ours only if it starts with an underscore
_DISPENSABLE = "It holds only the last run and the pause, and Hermes reads it as empty, so you can delete it"


def parse_state(source: str | None) -> dict[str, Any]:
    try:
        return parse_object(source, layout.CURATOR_STATE)
    except Unreadable as error:
        raise Unreadable(error.path, f"{error.cause}. {_DISPENSABLE}") from error


def pause_of(state: Mapping[str, Any]) -> Pause:
    return Pause.NONE if not state.get("paused") else Pause.HOST if state.get(KEEP_PROPOSING) else Pause.ALL


def write_state(draft: Draft, state: Mapping[str, Any]) -> None:
    """Without a BOM, or Hermes would read the file as empty and run."""
    source = (draft.text(layout.CURATOR_STATE) or "").removeprefix(BOM)
    draft.write(layout.CURATOR_STATE, render_json(state, source, sort_keys=True, ensure_ascii=False), 0o600)


def revert_state(before: str, after: str, current: str) -> str:
    """The stamp of a later pass stays."""
    old, new, state = (parse_state(text or None) for text in (before, after, current))
    for keys in ({"paused", KEEP_PROPOSING}, (old.keys() | new.keys()) - {"paused", KEEP_PROPOSING}):
        was, became = ({key: fields[key] for key in keys if key in fields} for fields in (old, new))
        if not revert_fields(was, became, attempt := dict(state)):
            state = attempt
    return render_json(state, current, sort_keys=True, ensure_ascii=False)
