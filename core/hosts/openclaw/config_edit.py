"""Whether and how openclaw.json may be changed."""

from collections.abc import Sequence
from typing import Any

from trimtab.core.domain.errors import Refused
from trimtab.core.hosts.openclaw.agents import Agent, entries_of
from trimtab.core.hosts.openclaw.config import OpenClawConfig, parse_json5
from trimtab.core.hosts.openclaw.discovery import CONFIGS
from trimtab.core.hosts.openclaw.memory_files import HERMIONE_LIMITS
from trimtab.core.hosts.shared.config_file import ANY_NAME, ConfigFile, Values, dotted
from trimtab.core.hosts.shared.config_text import Keys, Syntax
from trimtab.core.hosts.shared.json_outline import outline
from trimtab.core.hosts.shared.switches import Switching
from trimtab.core.journal.draft import Draft
from trimtab.core.text.files import mapping, plain

NOTICE = "OpenClaw uses the new setting once its gateway has reloaded the config or been restarted."
PER_FILE = "bootstrapMaxChars"


def _parse(text: str) -> Any:
    return parse_json5(text) if text.strip() else {}


def _switch_keys(name: str) -> Keys:
    return "skills", "entries", name, "enabled"


_JSON5 = Syntax(_parse, outline, indented=False)
_SETTINGS = (_switch_keys(ANY_NAME), (PER_FILE,), *((key,) for key, _ in HERMIONE_LIMITS.values()))
CONFIG_FILES = {name: ConfigFile(name, _JSON5, _SETTINGS) for name in CONFIGS}


def editable_config(agent: Agent, config: OpenClawConfig) -> ConfigFile:
    file = config.files[0]
    if agent.state is None:
        raise Refused("Only the workspace is open, and the setting is in openclaw.json. Give its folder with --home.")
    if config.fault:
        raise Refused(f"{config.fault.path} cannot be read ({config.fault.message}), so it is not changed.")
    if file.name not in CONFIG_FILES or file.parent.resolve() != agent.state:
        raise Refused(f"OPENCLAW_CONFIG_PATH puts the config at {file}, where Trimtab does not write.")
    return CONFIG_FILES[file.name]


def with_own_values(file: ConfigFile, source: str, wanted: Values) -> str:
    own = _parse(plain(source))
    for keys in wanted:
        if _may_be_included(own, keys):
            raise Refused(f"{dotted(keys)} belongs in a file that {file.path} takes in with $include. Set it there.")
    return file.with_values(source, wanted)


def stage_switches(agent: Agent, config: OpenClawConfig, switches: Sequence[Switching], draft: Draft) -> list[str]:
    file = editable_config(agent, config)
    wanted = {_switch_keys(switch.name): switch.enabled for switch in switches}
    draft.write(file.path, with_own_values(file, draft.text(file.path) or "", wanted), 0o600)
    return [*(["`skills.entries` holds for every agent."] if len(entries_of(config)) > 1 else []), NOTICE]


def _may_be_included(own: Any, keys: Keys) -> bool:
    """Whether the file itself lacks the value, and has an include on the way to it."""
    includes = False
    for key in keys:
        includes = includes or "$include" in mapping(own)
        members: dict[Any, Any] = dict(enumerate(own)) if isinstance(own, list) else mapping(own)
        own = members.get(key)
    return includes and own is None
