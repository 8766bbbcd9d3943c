"""The arguments of Hermes's `memory` and `skill_manage` tools: in a staged record, a hook's input or a transcript."""

import re
from typing import Any

from trimtab.core.domain.conversations import Result, Store, ToolUse
from trimtab.core.domain.memory import Target
from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.domain.staged import Act, EntryWrite, SkillWrite
from trimtab.core.text.files import encodable

_SUBJECTS = ("command", "name", "query", "pattern", "url", "path", "goal", "question", "action")
_STORES = {"memory": Store.MEMORY, "skill_manage": Store.SKILL}
_FAILED = re.compile(r'"success": false|"error": "[^"]|"exit_code": -?[1-9]')


def writes_of(tool: str, arguments: object, background: bool = False) -> tuple[EntryWrite | SkillWrite, ...]:
    """Raises ValueError, saying why, for a shape that Hermes is not known to write."""
    return tuple(write_of(tool, operation, background) for operation in operations_of(arguments))


def operations_of(arguments: object) -> list[dict[str, Any]]:
    if not isinstance(arguments, dict):
        raise ValueError("its payload is not a JSON object")
    operations = arguments.get("operations")
    if not operations and arguments.get("action") != "batch":
        return [arguments]
    if not (operations and isinstance(operations, list) and all(isinstance(step, dict) for step in operations)):
        raise ValueError("its batch has no list of operations")
    return [
        {"name": arguments.get("name")} | operation | {"target": arguments.get("target") or operation.get("target")}
        for operation in operations
    ]


def write_of(tool: str, fields: dict[str, Any], background: bool = False) -> EntryWrite | SkillWrite:
    return _entry_write(fields) if tool == "memory" else _skill_write(fields, background)


def _entry_write(fields: dict[str, Any]) -> EntryWrite:
    action, target = fields.get("action"), fields.get("target") or Target.MEMORY
    if action not in (Act.ADD, Act.REPLACE, Act.REMOVE, Act.PATCH):
        raise _unknown("action", action)
    if target not in list(Target):
        raise _unknown("target", target)
    text = _text(fields, "content", "new_text", needed=action in (Act.ADD, Act.REPLACE))
    old = _text(fields, "old_text", "matched_entry", needed=action != Act.ADD)
    if action != Act.PATCH:
        text, old = text.strip(), old.strip()
    return EntryWrite(Act(action), Target(target), text, old, _text(fields, "matched_entry"))


def _skill_write(fields: dict[str, Any], background: bool) -> SkillWrite:
    action, name = fields.get("action"), _text(fields, "name", needed=True).strip()
    file = _text(fields, "file_path", needed=action in ("write_file", "remove_file")) or SKILL_FILE
    match action:
        case "create":
            path = "/".join(filter(None, (_text(fields, "category").strip(), name)))
            return SkillWrite(Act.CREATE, path, SKILL_FILE, _text(fields, "content", needed=True), by_agent=background)
        case "patch" if fields.get("old_string") or not fields.get("content"):
            if not isinstance(new := fields.get("new_string"), str):
                raise ValueError("it has no new_string")
            return SkillWrite(
                Act.PATCH, name, file, new, _text(fields, "old_string", needed=True), bool(fields.get("replace_all"))
            )
        case "edit" | "patch":
            file = SKILL_FILE if action == "edit" else file
            return SkillWrite(Act.REPLACE, name, file, _text(fields, "content", needed=True))
        case "write_file":
            if not isinstance(fields.get("file_content"), str):
                raise ValueError("it has no file_content")
            return SkillWrite(Act.REPLACE, name, file, fields["file_content"])
        case "remove_file":
            return SkillWrite(Act.REMOVE, name, file)
        case "delete":
            return SkillWrite(
                Act.ARCHIVE if background or fields.get("absorbed_into") else Act.DELETE, name, SKILL_FILE
            )
    raise _unknown("action", action)


def _unknown(field: str, value: object) -> ValueError:
    if not isinstance(value, str) or not value.strip():
        return ValueError(f"its {field} is missing, or is not text")
    return ValueError(f"its {field}, “{encodable(value)}”, is not one that Trimtab knows")


def _text(fields: dict[str, Any], *names: str, needed: bool = False) -> str:
    """The first of these fields that is set."""
    value = next((fields[name] for name in names if fields.get(name) not in (None, "")), "")
    if not isinstance(value, str) or (needed and not value.strip()):
        raise ValueError(f"its {names[0]} is missing, or is not text")
    return value


def use_of(identity: object, tool: str, arguments: dict[str, Any]) -> ToolUse:
    """Any tool's call, with what it is about."""
    if tool not in _STORES:
        texts = _texts_in(arguments)
        return ToolUse(str(identity), tool, next((texts[name] for name in _SUBJECTS if name in texts), ""))
    try:
        operations = operations_of(arguments)
    except ValueError:  # the tool refuses it too
        operations = [arguments]
    steps = dict.fromkeys(_step(tool, _texts_in(operation)) for operation in operations)
    return ToolUse(str(identity), tool, "; ".join(steps), _STORES[tool])


def _texts_in(arguments: dict[str, Any]) -> dict[str, str]:
    return {name: encodable(value) for name, value in arguments.items() if isinstance(value, str) and value.strip()}


def _step(tool: str, texts: dict[str, str]) -> str:
    action = texts.get("action", "write")
    if tool != "memory":
        return f"{action} {texts.get('name', 'a skill')}"
    what = texts.get("content") or texts.get("new_text")  # old_text may be a secret with nothing to mark it as one
    head = f"{action} {texts.get('target', Target.MEMORY)}"
    return f"{head}: {what}" if what else head


def result_of(output: str) -> Result:
    """From the start of a tool's output."""
    if _FAILED.search(output) and output.startswith("{"):
        return Result.FAILED
    return Result.STAGED if '"staged": true' in output else Result.OK
