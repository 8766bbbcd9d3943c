"""What a proposal would do, and what a change did."""

from collections.abc import Sequence

from msgspec.structs import replace
from rich.console import Group, RenderableType
from rich.text import Text

from trimtab.core.changes.deferred_store import Deferred
from trimtab.core.changes.differences import Difference
from trimtab.core.changes.preview import Preview
from trimtab.core.domain.change import Change, Outcome
from trimtab.core.domain.intents import MergeSkills, WriteSkill
from trimtab.core.domain.skills import SKILL_FILE
from trimtab.render.capacity import BeforeAndAfter
from trimtab.render.diffs import Folding, TextDiff, file_diffs
from trimtab.render.findings import evidence_view, findings_view, index_view
from trimtab.render.skill_items import item_lines
from trimtab.render.text import safe

STATUS_TONES = {"ready": "good", "deferred": "accent", "outdated": "warn", "blocked": "bad", "unreadable": "bad"}
_ADVICE = {
    Outcome.UNFINISHED: "Interrupted. The next command that is not read-only finishes it or rolls it back.",
    Outcome.NEEDS_ATTENTION: (
        "Interrupted, and its files have been written to since, so they were left as they are. "
        "Trimtab has their earlier text, shown below. Undo takes back the part that was written; "
        "to leave things as they are, dismiss it (x, or `trimtab reject`)."
    ),
    Outcome.DISMISSED: "Interrupted, and left as it was. Undo takes back the part that was written.",
    Outcome.ROLLED_BACK: "It could not be completed, and left nothing changed.",
}


def preview_view(
    preview: Preview, reveal: bool = False, unified: bool = False, diffs: bool = True, folding: Folding | None = None
) -> RenderableType:
    """What stands in the way or calls for care, then the change itself, and then what else there is to know."""
    word = "Outdated" if preview.status == "outdated" else "Cannot apply"
    parts: list[RenderableType] = [safe(f"✗ {word}. {objection}", "bad", reveal) for objection in preview.objections]
    if preview.for_agent:
        return Group(*parts, Text(), safe(preview.for_agent, reveal=reveal))
    parts += [safe(f"! Overridden: {objection}", "warn") for objection in preview.overridden]
    parts += [safe(f"! {warning}", "warn", reveal) for warning in preview.warnings]
    if preview.waits_until and not preview.parts:
        latest = f"{preview.waits_until.astimezone():%Y-%m-%d %H:%M}"
        parts.append(safe(f"· Once approved, it waits for the conversation's end, or until {latest}.", "accent"))
    is_old = bool(preview.items) and all(item.goes_back for item in preview.items)
    heading = "These findings were there before, and come back with the text:" if is_old else "New findings:"
    parts += [safe(heading, "strong"), findings_view(preview.findings)] if preview.findings else []
    parts += [BeforeAndAfter(preview.sizes)] if preview.sizes else []
    effects = [
        *([index_view(preview.index)] if preview.index else []),
        *([evidence_view(preview.evidence)] if preview.evidence else []),
        *item_lines(preview.items),
    ]
    is_merge = any(isinstance(item.intent, MergeSkills) for item in preview.items)  # which has much to say
    changes = [file_diffs(_result_first(preview), reveal, unified, folding)] if preview.files and diffs else []
    notes: list[RenderableType] = [safe(f"· {note}", "muted") for note in preview.notes]
    for block in (changes, effects + notes) if is_merge else (effects, changes, notes):
        parts += [Text(), *block] if parts and block and block is not effects else block
    for part in preview.parts:
        alone = replace(part, sizes=(), objections=())
        parts += [Text(), safe(f"━━ {part.summary}", "strong"), preview_view(alone, reveal, unified, folding=folding)]
    return Group(*parts)


def deferral_advice(identity: str) -> str:
    return (
        f"Deferred {identity}: nothing has changed yet. `trimtab watch` or the open dashboard applies it in its turn.\n"
        f"Apply it now with `trimtab apply {identity} --now`, or cancel it with `trimtab reject {identity}`."
    )


def approval_line(deferred: Deferred) -> Text:
    lapse = " The approval has lapsed." if deferred.lapsed else ""
    return safe(f"Approved by {deferred.approver} on {deferred.at.astimezone():%Y-%m-%d %H:%M}.{lapse}", "muted")


def _result_first(preview: Preview) -> list[Difference]:
    """A merged or split SKILL.md is written last, but is the file to read first."""
    intents = [item.intent for item in preview.items]
    skills = [intent.survivor.path for intent in intents if isinstance(intent, MergeSkills)]
    skills += [intent.path for intent in intents if isinstance(intent, WriteSkill)]
    results = tuple(f"{path}/{SKILL_FILE}" for path in skills)
    return sorted(preview.files, key=lambda file: not file.path.endswith(results))


def change_view(
    change: Change, files: Sequence[Difference], reveal: bool = False, unified: bool = False
) -> RenderableType:
    parts: list[RenderableType] = [safe(_ADVICE[change.outcome], "warn")] if change.outcome in _ADVICE else []
    if change.approver:
        parts.append(safe(f"Approved by {change.approver}.", "muted"))
    if change.overridden:
        parts += [safe(f"! Overridden: {objection}", "warn") for objection in change.overridden] + [
            safe(f"  Why: {change.override}")
        ]
    parts += item_lines(change.items)
    return Group(*parts, *([Text()] if parts else []), file_diffs(files, reveal, unified))


def batch_view(steps: Sequence[Difference], reveal: bool = False, unified: bool = False) -> RenderableType:
    parts: list[RenderableType] = []
    for step in steps:
        parts += [safe(f"── {step.action}: {step.path}", "accent"), TextDiff(step.before, step.after, reveal, unified)]
    return Group(Text(), safe("The batch, step by step:", "strong"), *parts)
