"""Reword a waiting proposal before it is approved."""

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.changes.summary import EDITED
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import (
    AddEntry,
    ClearRecord,
    Intent,
    ReplaceEntry,
    TextFile,
    TrimEntry,
    WriteSkill,
)
from trimtab.core.domain.proposal import Proposal
from trimtab.core.safety.display import excerpt
from trimtab.core.text.files import plain, styled_like


class EditableText(Struct, frozen=True):
    """A text that a proposal writes. `file` is empty for an entry."""

    n: int
    file: str
    title: str
    text: str


def passages(proposal: Proposal) -> list[EditableText]:
    found = []
    for item in proposal.acting:
        match intent := item.intent:
            case ClearRecord() if intent.fault:
                raise Refused(f"No similar text was found to edit. {intent.fault}")
            case AddEntry() | ReplaceEntry() | TrimEntry():
                text = intent.entry.text if isinstance(intent, AddEntry) else intent.new_text
                title = (
                    "The new entry" if isinstance(intent, AddEntry) else f"In place of “{excerpt(intent.entry.text)}”"
                )
                found.append(EditableText(item.n, "", title, text))
            case WriteSkill():
                texts = (file for file in intent.files if isinstance(file, TextFile))
                found += [
                    EditableText(item.n, file.path, f"{intent.path}/{file.path}", plain(file.text)) for file in texts
                ]
    if not found:
        raise Refused("This writes no text that could be edited here.")
    return found


def reworded(proposal: Proposal, passage: EditableText, text: str) -> Proposal:
    def edited(intent: Intent) -> Intent:
        match intent:
            case AddEntry():
                return replace(intent, entry=replace(intent.entry, text=plain(text).strip()))
            case ReplaceEntry() | TrimEntry():
                return replace(intent, new_text=plain(text).strip())
            case WriteSkill():
                files = (
                    replace(file, text=styled_like(file.text, plain(text)))
                    if isinstance(file, TextFile) and file.path == passage.file
                    else file
                    for file in intent.files
                )
                return replace(intent, files=tuple(files))
        return intent

    if plain(text).strip() == passage.text.strip():
        return proposal
    items = [
        replace(item, intent=edited(item.intent), drops=()) if item.n == passage.n else item for item in proposal.items
    ]
    marked = (
        replace(item, reason=EDITED + item.reason.removeprefix(EDITED))
        if isinstance(item.intent, ClearRecord)
        else item
        for item in items
    )
    return replace(proposal, items=tuple(marked))
