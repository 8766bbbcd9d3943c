"""Change a memory file's cap in openclaw.json: Hermione's if that is what binds, and otherwise OpenClaw's own."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from trimtab.core.domain.errors import Refused, Unreadable
from trimtab.core.domain.memory import Budget, Target
from trimtab.core.domain.settings import Settings
from trimtab.core.hosts.openclaw import caps
from trimtab.core.hosts.openclaw.agents import Agent, entries_of
from trimtab.core.hosts.openclaw.config import OpenClawConfig, parse_json5
from trimtab.core.hosts.openclaw.discovery import CONFIGS
from trimtab.core.hosts.openclaw.memory_files import FILES, HERMIONE, HERMIONE_LIMITS, budgets, file_caps
from trimtab.core.hosts.shared.cap_edit import CapEdit
from trimtab.core.hosts.shared.config_file import ConfigFile, dotted
from trimtab.core.hosts.shared.config_text import Keys, Node, Syntax
from trimtab.core.text.files import mapping, plain, read_text, utf16_length

NOTICE = "OpenClaw uses the new cap once its gateway has reloaded the config or been restarted."
_PER_FILE = "bootstrapMaxChars"
_CAPS = frozenset({_PER_FILE, *(key for key, _ in HERMIONE_LIMITS.values())})
_TOKEN = re.compile(
    r"""//[^\r\n\u2028\u2029]*|/\*.*?\*/|("(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[{}\[\]]|[^\s{}\[\]:,/"']+)""",
    re.DOTALL,
)


def _parse(text: str) -> Any:
    return parse_json5(text) if text.strip() else {}


def _outline(text: str) -> Node:
    """The text has been parsed already, so its commas and colons can be passed over."""
    tokens = (token for token in _TOKEN.finditer(text) if token[1])
    first = next(tokens, None)
    return _node(first, tokens) if first else Node(len(text), len(text))


def _node(first: re.Match[str], tokens: Iterator[re.Match[str]]) -> Node:
    if first[0] not in ("{", "["):
        return Node(*first.span())
    members: dict[str | int, tuple[int, Node]] = {}
    while (token := next(tokens))[0] not in ("}", "]"):
        if first[0] == "[":
            members[len(members)] = token.start(), _node(token, tokens)
        else:
            key = parse_json5(token[0]) if token[0][0] in "\"'" else token[0]
            members[key] = token.start(), _node(next(tokens), tokens)
    return Node(first.start(), token.end(), members)


JSON5 = Syntax(_parse, _outline, indented=False)
CONFIG_FILES = {name: ConfigFile(name, JSON5, _CAPS) for name in CONFIGS}


def edit_cap(agent: Agent, config: OpenClawConfig, target: Target, chars: int) -> CapEdit:
    file = config.files[0]
    if agent.state is None:
        raise Refused("Only the workspace is open, and the cap is in openclaw.json. Give its folder with --home.")
    if config.fault:
        raise Refused(f"{config.fault.path} cannot be read ({config.fault.message}), so the cap is not changed.")
    if file.name not in CONFIG_FILES or file.parent.resolve() != agent.state:
        raise Refused(f"OPENCLAW_CONFIG_PATH puts the config at {file}, where Trimtab does not write.")
    budget = _budget(agent, config, target)
    if budget.cuts and budget.limit != file_caps(agent, config, [])[0][0]:
        raise Refused(f"The cap of {FILES[target]} is {_explained(budget)}.")
    keys = (
        _per_file_keys(agent, config) if budget.cuts else (*HERMIONE.split("."), "config", HERMIONE_LIMITS[target][0])
    )
    source = read_text(file) or ""
    if _may_be_included(JSON5.parse(plain(source)), keys):
        raise Refused(f"{dotted(keys)} belongs in a file that {file.name} takes in with $include. Set it there.")
    edited = CONFIG_FILES[file.name].with_cap(source, keys, chars)
    changed = replace(config, fields=_with(config.fields, keys, chars))
    if (result := _budget(agent, changed, target)).limit != chars:
        raise Refused(f"The cap of {FILES[target]} would not be {chars:,}, but {_explained(result)}.")
    if budget.cuts:
        reach = f"{_PER_FILE} is also the cap of AGENTS.md, SOUL.md and the other workspace files."
        return CapEdit(file.name, source, edited, (reach, NOTICE), tuple(_newly_cut(agent, config, changed, target)))
    shared = ["Hermione's caps hold for every agent."] if len(entries_of(config)) > 1 else []
    return CapEdit(file.name, source, edited, (*shared, NOTICE))


def _budget(agent: Agent, config: OpenClawConfig, target: Target) -> Budget:
    return budgets(agent, config, Settings(), [])[target][0]


def _explained(budget: Budget) -> str:
    if not budget.cuts:
        return f"{budget.limit:,}, which Hermione sets"
    if budget.limit_source == "fixed":
        return f"{budget.limit:,}, which is fixed in OpenClaw"
    if budget.limit_source.startswith("left of"):
        return f"{budget.limit:,}, which is all that the files before it leave of bootstrapTotalMaxChars"
    return f"{budget.limit:,}, which is OpenClaw's {_PER_FILE}"


def _per_file_keys(agent: Agent, config: OpenClawConfig) -> Keys:
    """Among several agents it is the agent's own setting, so that the others keep their cap."""
    entries = entries_of(config)
    own = entries.get(agent.id, {})
    if len(entries) > 1 or _PER_FILE in own:
        listed = config.at("agents.entries") is None
        found = enumerate(config.at("agents.list")) if listed else mapping(config.at("agents.entries")).items()
        for name, entry in found:
            if entry is own:
                return "agents", "list" if listed else "entries", name, _PER_FILE
        raise Refused(f"The config has no settings for the agent {agent.id}, in which to set {_PER_FILE}.")
    return "agents", "defaults", _PER_FILE


def _may_be_included(own: Any, keys: Keys) -> bool:
    """Whether the file itself lacks the value, and has an include on the way to it."""
    includes = False
    for key in keys:
        includes = includes or "$include" in mapping(own)
        members: dict[Any, Any] = dict(enumerate(own)) if isinstance(own, list) else mapping(own)
        own = members.get(key)
    return includes and own is None


def _with(value: Any, keys: Keys, chars: int) -> Any:
    if not keys:
        return chars
    if isinstance(keys[0], int):
        return [_with(inner, keys[1:], chars) if n == keys[0] else inner for n, inner in enumerate(value)]
    return mapping(value) | {keys[0]: _with(mapping(value).get(keys[0]), keys[1:], chars)}


def _newly_cut(agent: Agent, config: OpenClawConfig, changed: OpenClawConfig, target: Target) -> Iterator[str]:
    """A lower cap can cut another file, and a higher one can leave less of the total for it."""
    old, new = _allowances(agent, config), _allowances(agent, changed)
    for name in (name for name in caps.ORDER if name != FILES[target] and new[name] < old[name]):
        with suppress(Unreadable):
            if (size := utf16_length((read_text(agent.workspace / name) or "").rstrip())) > new[name]:
                yield f"{name} has {size:,} characters, and the model would get only {new[name]:,} of them."


def _allowances(agent: Agent, config: OpenClawConfig) -> dict[str, int]:
    (per_file, _), total = file_caps(agent, config, [])
    left = caps.room_left(agent.workspace, per_file, total)
    return {name: min(room, per_file, caps.USER if name == "USER.md" else room) for name, room in left.items()}
