"""The list of skills that Hermes puts in every request, and what it costs."""

import os
import sys
from collections.abc import Mapping, Sequence
from itertools import groupby

from trimtab.core.domain.skills import IndexLine, Origin, Skill, Switch
from trimtab.core.hosts.hermes.config import HermesConfig
from trimtab.core.hosts.hermes.forecast import NEEDED
from trimtab.core.hosts.hermes.roots import CREATED
from trimtab.core.hosts.shared.roots import Root, SkillIndex, Visibility
from trimtab.core.hosts.shared.scan import Scan, SkillFolder
from trimtab.core.text.files import mapping

_WRAPPER = 1588  # the fixed text around the list, whose lines are each counted with a newline
_SHOWN, _CUT_TO = 60, 57
_PLATFORMS = {"macos": "darwin", "windows": "win32"}


def index_view(description: str) -> str:
    text = description.strip().strip("'\"")
    return text if len(text) <= _SHOWN else f"{text[:_CUT_TO]}..."


def visibility_of(found: SkillFolder, root: Root, config: HermesConfig) -> Visibility:
    name, switch = found.name, _switch(found, config)
    disabled = "skills.disabled" if switch.off else None
    fault, hidden = found.header.fault, _hidden_by(found.header.fields, config)
    return Visibility(
        found, root, name, found.description, root.origin, fault, disabled=disabled, hidden=hidden, switch=switch
    )


def _switch(found: SkillFolder, config: HermesConfig) -> Switch:
    """Its folder's name keeps it out of the index too, but only its own name stops it from being loaded."""
    names = (found.name,) if found.name == found.folder_name else (found.name, found.folder_name)
    disabled = config.skills.disabled
    off = tuple(name for name in names if name in disabled) if disabled else ()
    return Switch(names, off, NEEDED.get(found.name))


def build_index(skills: Sequence[Visibility], about: Mapping[str, str]) -> SkillIndex:
    """A name in `skills/` is listed once in each category, and one from a later root only if it is new."""
    listed, names, lines = set[tuple[str, str]](), set[str](), {}
    for skill in skills:
        name, path = skill.name, skill.found.path
        category = _category(path)
        is_later = skill.origin is Origin.EXTERNAL or skill.root.label == CREATED
        taken = name in names if is_later else (category, name) in listed
        if not (taken or skill.disabled or skill.hidden):
            listed.add((category, name))
            names.add(name)
            view = index_view(skill.description)
            lines[skill.found.key] = IndexLine(view, len(_line(name, view)))
    headings = sum(len(_heading(category, about)) for category in {category for category, _ in listed})
    return SkillIndex(_WRAPPER + headings + sum(line.cost for line in lines.values()) if lines else 0, lines)


def categories_in(scans: Sequence[Scan]) -> dict[str, str]:
    return {category: text for scan in reversed(scans) for category, text in scan.categories.items()}


def index_text(skills: Sequence[Skill], about: Mapping[str, str]) -> str:
    lines = sorted((_category(skill.relative), skill.name, skill.index.description) for skill in skills)
    return "".join(
        _heading(category, about) + "".join(_line(name, view) for _, name, view in run)
        for category, run in groupby(lines, lambda line: line[0])
    )


def _category(path: str) -> str:
    return "general" if path == "." else path.rpartition("/")[0] or path


def _heading(category: str, about: Mapping[str, str]) -> str:
    return f"  {category}: {about[category]}\n" if about.get(category) else f"  {category}:\n"


def _line(name: str, view: str) -> str:
    return f"    - {name}: {view}\n" if view else f"    - {name}\n"


def _hidden_by(fields: Mapping[object, object], config: HermesConfig) -> str | None:
    """The frontmatter setting that keeps the skill out of the index on this machine."""
    if "platforms" not in fields and "environments" not in fields:
        return None
    platforms, environments = _listed(fields.get("platforms")), _listed(fields.get("environments"))
    if platforms and not any(sys.platform.startswith(_PLATFORMS.get(name, name)) for name in platforms):
        return f"platforms: {', '.join(platforms)}"
    if environments and not any(_running_in(name, config) for name in environments):
        return f"environments: {', '.join(environments)}"
    return None


def conditions_of(fields: Mapping[object, object]) -> list[str]:
    """The frontmatter settings by which a newer release lists the skill in only some conversations."""
    if "requires_apps" not in fields and "metadata" not in fields:
        return []
    given = {
        "requires_apps": fields.get("requires_apps"),
        "session_platforms": mapping(mapping(fields.get("metadata")).get("hermes")).get("session_platforms"),
    }
    return [f"`{key}: {', '.join(_listed(value))}`" for key, value in given.items() if value]


def _listed(value: object) -> list[str]:
    return [str(name).lower().strip() for name in (value if isinstance(value, list) else [value] if value else [])]


def _running_in(environment: str, config: HermesConfig) -> bool:
    """Hermes shows a skill whose environment it does not know."""
    match environment:
        case "kanban":
            return "kanban" in config.toolsets
        case "docker":
            return "KUBERNETES_SERVICE_HOST" in os.environ or any(
                map(os.path.exists, ("/.dockerenv", "/run/.containerenv"))
            )
        case "s6":
            return any(map(os.path.isdir, ("/run/s6", "/package/admin/s6-overlay")))
    return True
