"""What a call of an agent's file tools does to memory or to a skill."""

import re
from collections.abc import Mapping
from typing import Any

from trimtab.core.domain.conversations import Store, ToolUse
from trimtab.core.domain.memory import Target
from trimtab.core.domain.staged import Act, EntryWrite, SkillWrite
from trimtab.core.text.files import encodable

_SUBJECTS = ("command", "skill", "file_path", "path", "query", "pattern", "url", "description", "action")
_IN_SKILL = re.compile(r"(?:^|/)(?:workshop-)?skills/(?:([^/]+(?:/[^/]+){0,5})/(SKILL\.md)|([^/]+)/(.+))$")
_MEMORY = re.compile(r"(?:^|/)(?:(MEMORY|USER)\.md|memory/[^/]+\.md)$")


def edits_in(given: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Each text that an edit replaces, with what it puts there."""
    listed = given["edits"] if isinstance(given.get("edits"), list) else [given]
    edits = (edit for edit in listed if isinstance(edit, dict))
    pairs = ((e.get("old_string", e.get("oldText")), e.get("new_string", e.get("newText"))) for e in edits)
    return [(encodable(old), encodable(new)) for old, new in pairs if isinstance(old, str) and isinstance(new, str)]


def call_of(
    identity: object, tool: object, given: Mapping[str, Any]
) -> tuple[ToolUse, tuple[EntryWrite | SkillWrite, ...]]:
    """Any tool's call, with what it is about and what it writes."""
    subject = next((encodable(text) for name in _SUBJECTS if isinstance(text := given.get(name), str) and text), "")
    whole = [("", encodable(text))] if isinstance(text := given.get("content"), str) else []
    edits = whole or edits_in(given) if str(tool).lower() in ("write", "edit", "multiedit") else []
    store, writes = None, list[EntryWrite | SkillWrite]()
    if edits and (skill := _IN_SKILL.search(subject)):
        name, file = skill[1] or skill[3], skill[2] or skill[4]
        store, writes = (
            Store.SKILL,
            [SkillWrite(Act.PATCH if old else Act.REPLACE, name, file, new, old) for old, new in edits],
        )
    elif edits and (memory := _MEMORY.search(subject)):
        store = Store.MEMORY
        writes = [EntryWrite(Act.PATCH, Target(memory[1].lower()), new, old) for old, new in edits if memory[1]]
    return ToolUse(encodable(str(identity or "")), encodable(str(tool)), subject, store), tuple(writes)
