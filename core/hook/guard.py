"""Answer the agent's hook: refuse an edit of a pinned skill, a secret, or a high finding."""

from contextlib import suppress
from pathlib import Path

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.findings import Finding, Severity
from trimtab.core.domain.hook import Hook
from trimtab.core.domain.staged import Act, EntryWrite, SkillWrite
from trimtab.core.safety.scanner import SECRET, added_findings
from trimtab.core.text.files import mapping, parse_json, plain, read_text

_CONTEXT = 1000  # characters before a patch


def refusal(hook: Hook, payload: bytes, failures: list[str]) -> str | None:
    """Return why the call is refused, if it is. A check that crashes is noted in `failures`, and the rest run."""
    for write in hook.writes(payload):
        for check in (_pin_refusal, _content_refusal):
            try:
                if reason := check(hook, write):
                    return reason
            except Exception as error:  # noqa: BLE001  whatever went wrong, the agent must not be stuck on it
                failures.append(f"{type(error).__name__}: {error}")
    return None


def _pin_refusal(hook: Hook, write: EntryWrite | SkillWrite) -> str | None:
    if isinstance(write, SkillWrite) and write.act is not Act.CREATE and hook.is_pinned(write.skill):
        return (
            f"The user has pinned the skill '{write.skill}', which locks it. Do not change it by other means. "
            "Tell the user what you would change, so that they can make the edit or unpin it."
        )
    return None


def _content_refusal(hook: Hook, write: EntryWrite | SkillWrite) -> str | None:
    if isinstance(write, SkillWrite) and write.act is Act.PATCH:
        before = _with_context(plain(hook.text_of(write.skill, write.file)), write.old)
        found = _high_findings(before, before.replace(write.old, write.text))
    elif (found := _high_findings("", write.text)) and isinstance(write, SkillWrite) and write.act is Act.REPLACE:
        found = _high_findings(hook.text_of(write.skill, write.file), write.text)
    dismissed = _dismissed_ids(hook.state) if found else []
    if (finding := next((finding for finding in found if finding.stands(dismissed)), None)) is None:
        return None
    if finding.rule == SECRET:
        return f"Not saved: this holds a secret (“{finding.text}”). Leave the value out, and say only where it is kept."
    advice = "Take that part out and try again. If it is needed, ask the user to add it."
    return f"Not saved ({finding.rule}): “{finding.text}”. {finding.message} {advice}"


def _with_context(text: str, part: str) -> str:
    """Add the lines around the part, which affect its meaning. A whole file could take too long to scan."""
    if (at := text.find(part)) < 0:
        return part
    start, end = text.rfind("\n", 0, max(at - _CONTEXT, 0)) + 1, f"{text}\n".find("\n", min(at + len(part), len(text)))
    return text[start:end]


def _high_findings(before: str, after: str) -> list[Finding]:
    return [finding for finding in added_findings(before, after, "") if finding.severity is Severity.HIGH]


def _dismissed_ids(state: Path) -> list[str]:
    path = state / "decisions.json"
    with suppress(Unreadable):
        return list(mapping(parse_json(read_text(path) or "{}", path)).get("dismissed", []))
    return []
