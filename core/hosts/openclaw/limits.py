"""Change a memory file's cap in openclaw.json: Hermione's if that is what binds, and otherwise OpenClaw's own."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from trimtab.core.domain.errors import Refused, Unreadable
from trimtab.core.domain.memory import Budget, Target
from trimtab.core.domain.settings import Settings
from trimtab.core.hosts.openclaw import caps
from trimtab.core.hosts.openclaw.agents import Agent, entries_of
from trimtab.core.hosts.openclaw.config import OpenClawConfig
from trimtab.core.hosts.openclaw.config_edit import NOTICE, PER_FILE, editable_config, with_own_values
from trimtab.core.hosts.openclaw.memory_files import FILES, HERMIONE, HERMIONE_LIMITS, budgets, file_caps
from trimtab.core.hosts.shared.cap_edit import CapEdit
from trimtab.core.hosts.shared.config_text import Keys
from trimtab.core.text.files import mapping, read_text, utf16_length


def edit_cap(agent: Agent, config: OpenClawConfig, target: Target, chars: int) -> CapEdit:
    file = editable_config(agent, config)
    budget = _budget(agent, config, target)
    if budget.cuts and budget.limit != file_caps(agent, config, [])[0][0]:
        raise Refused(f"The cap of {FILES[target]} is {_explained(budget)}.")
    keys = (
        _per_file_keys(agent, config) if budget.cuts else (*HERMIONE.split("."), "config", HERMIONE_LIMITS[target][0])
    )
    source = read_text(config.files[0]) or ""
    edited = with_own_values(file, source, {keys: chars})
    changed = replace(config, fields=_with(config.fields, keys, chars))
    if (result := _budget(agent, changed, target)).limit != chars:
        raise Refused(f"The cap of {FILES[target]} would not be {chars:,}, but {_explained(result)}.")
    if budget.cuts:
        reach = f"{PER_FILE} is also the cap of AGENTS.md, SOUL.md and the other workspace files."
        return CapEdit(file.path, source, edited, (reach, NOTICE), tuple(_newly_cut(agent, config, changed, target)))
    shared = ["Hermione's caps hold for every agent."] if len(entries_of(config)) > 1 else []
    return CapEdit(file.path, source, edited, (*shared, NOTICE))


def _budget(agent: Agent, config: OpenClawConfig, target: Target) -> Budget:
    return budgets(agent, config, Settings(), [])[target][0]


def _explained(budget: Budget) -> str:
    if not budget.cuts:
        return f"{budget.limit:,}, which Hermione sets"
    if budget.limit_source == "fixed":
        return f"{budget.limit:,}, which is fixed in OpenClaw"
    if budget.limit_source.startswith("left of"):
        return f"{budget.limit:,}, which is all that the files before it leave of bootstrapTotalMaxChars"
    return f"{budget.limit:,}, which is OpenClaw's {PER_FILE}"


def _per_file_keys(agent: Agent, config: OpenClawConfig) -> Keys:
    """Among several agents it is the agent's own setting, so that the others keep their cap."""
    entries = entries_of(config)
    own = entries.get(agent.id, {})
    if len(entries) > 1 or PER_FILE in own:
        listed = config.at("agents.entries") is None
        found = enumerate(config.at("agents.list")) if listed else mapping(config.at("agents.entries")).items()
        for name, entry in found:
            if entry is own:
                return "agents", "list" if listed else "entries", name, PER_FILE
        raise Refused(f"The config has no settings for the agent {agent.id}, in which to set {PER_FILE}.")
    return "agents", "defaults", PER_FILE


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
