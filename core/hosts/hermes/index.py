"""The list of skills that Hermes puts in every request, and what it costs."""

import os
import sys
from collections.abc import Sequence

from msgspec import Struct

from trimtab.core.hosts.hermes.config import HermesConfig
from trimtab.core.hosts.shared.scan import Found, Scan

_WRAPPER = 1588  # the fixed text around the list, whose lines are each counted with a newline
_SHOWN, _CUT_TO = 60, 57
_PLATFORMS = {"macos": "darwin", "windows": "win32"}


class Index(Struct, frozen=True):
    total: int
    costs: dict[tuple[str, str], int]  # by root and path, for the skills that are listed


def index_view(description: str) -> str:
    text = description.strip().strip("'\"")
    return text if len(text) <= _SHOWN else f"{text[:_CUT_TO]}..."


def description_of(found: Found) -> str:
    return str(found.head.fields.get("description") or "")


def is_disabled(found: Found, config: HermesConfig) -> bool:
    return found.name in config.disabled_skills or found.folder_name in config.disabled_skills


def hidden_by(found: Found, config: HermesConfig) -> str | None:
    """The frontmatter setting that keeps the skill out of the index on this machine."""
    platforms, environments = (_listed(found.head.fields.get(key)) for key in ("platforms", "environments"))
    if platforms and not any(sys.platform.startswith(_PLATFORMS.get(name, name)) for name in platforms):
        return f"platforms: {', '.join(platforms)}"
    if environments and not any(_running_in(name, config) for name in environments):
        return f"environments: {', '.join(environments)}"
    return None


def build_index(scans: Sequence[Scan], config: HermesConfig) -> Index:
    """The first scan is of the home's own skills, whose names win over external ones."""
    listed: dict[str, set[str]] = {}
    names: set[str] = set()
    costs = {}
    about: dict[str, str] = {}
    for scan in scans:
        about = scan.categories | about
        for found in scan.skills:
            category = found.path.rpartition("/")[0] or found.path.replace(".", "general", found.path == ".")
            taken = listed.get(category, ()) if scan is scans[0] else names
            if found.name in taken or is_disabled(found, config) or hidden_by(found, config):
                continue
            listed.setdefault(category, set()).add(found.name)
            names.add(found.name)
            view = index_view(description_of(found))
            costs[found.root, found.path] = len(f"    - {found.name}: {view}\n" if view else f"    - {found.name}\n")
    headings = sum(len(f"  {name}: {about[name]}\n" if about.get(name) else f"  {name}:\n") for name in listed)
    return Index(_WRAPPER + headings + sum(costs.values()) if costs else 0, costs)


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
