"""Answer the agent's hook: refuse an edit of a pinned skill, a secret, or a high finding."""

import json
from contextlib import suppress
from pathlib import Path

from trimtab.core.domain.findings import Finding, Severity
from trimtab.core.domain.hook import Hook
from trimtab.core.domain.staged import Act, EntryWrite, SkillWrite
from trimtab.core.safety.scanner import SECRET, added_findings
from trimtab.core.text.files import plain, read_text

_CONTEXT = 1000  # characters before a patch


def refusal(hook: Hook, payload: bytes, failures: list[str]) -> str | None:
    """A check that fails is added to `failures`, and the others still count."""
    for write in hook.writes(payload):
        for check in (_pin, _content):
            try:
                if reason := check(hook, write):
                    return reason
            except Exception as error:  # noqa: BLE001  whatever went wrong, the agent must not be stuck on it
                failures.append(f"{type(error).__name__}: {error}")
    return None


def _pin(hook: Hook, write: EntryWrite | SkillWrite) -> str | None:
    if isinstance(write, SkillWrite) and write.act is not Act.CREATE and hook.is_pinned(write.skill):
        return (
            f"The user has pinned the skill '{write.skill}', which locks it. Do not change it by other means. "
            "Tell the user what you would change, so that they can make the edit or unpin it."
        )
    return None


def _content(hook: Hook, write: EntryWrite | SkillWrite) -> str | None:
    if isinstance(write, SkillWrite) and write.act is Act.PATCH:
        before = _around(plain(hook.text_of(write.skill, write.file)), write.old)
        found = _high(before, before.replace(write.old, write.text))
    elif (found := _high("", write.text)) and isinstance(write, SkillWrite) and write.act is Act.REPLACE:
        found = _high(hook.text_of(write.skill, write.file), write.text)
    dismissed = _dismissed(hook.state) if found else []
    if (one := next((one for one in found if one.id not in dismissed), None)) is None:
        return None
    if one.rule == SECRET:
        return f"Not saved: this holds a secret (“{one.text}”). Leave the value out, and say only where it is kept."
    advice = "Take that part out and try again. If it is needed, ask the user to add it."
    return f"Not saved ({one.rule}): “{one.text}”. {one.message} {advice}"


def _around(text: str, part: str) -> str:
    """The part with the lines near it, which say what it is. A whole file could take too long."""
    if (at := text.find(part)) < 0:
        return part
    start, end = text.rfind("\n", 0, max(at - _CONTEXT, 0)) + 1, f"{text}\n".find("\n", min(at + len(part), len(text)))
    return text[start:end]


def _high(before: str, after: str) -> list[Finding]:
    return [one for one in added_findings(before, after, "") if one.severity is Severity.HIGH]


def _dismissed(state: Path) -> list[str]:
    with suppress(ValueError):
        return list(json.loads(read_text(state / "decisions.json") or "{}").get("dismissed", []))
    return []
