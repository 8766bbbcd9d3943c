"""Which skills Claude Code loads, and the list of them that the model gets."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.skills import SKILL_FILE, IndexLine, Origin, Switch
from trimtab.core.hosts.base.catalog import Tally
from trimtab.core.hosts.claude_code.discovery import Project, is_config
from trimtab.core.hosts.claude_code.settings import ClaudeSettings, read_object
from trimtab.core.hosts.shared.address import in_copy, real
from trimtab.core.hosts.shared.roots import Root, SkillIndex, Visibility, only_for_the_user
from trimtab.core.hosts.shared.scan import ARCHIVE, SkillFolder, WalkRules
from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.skills.package import GENERATED
from trimtab.core.text.files import mapping, read_text, utf16_length, utf16_start
from trimtab.core.text.words import count

INSTALLED = "plugins/installed_plugins.json"
SYNCED = "synced"  # among the personal skills: those of the claude.ai account
WALK = WalkRules(lambda name: name != ARCHIVE and name not in GENERATED, depth=3)  # it loads only the first level
_LONGEST = 1536  # a description in the list
_SHARE, _WINDOW, _LARGE_WINDOW = 0.01, 800_000, 3_000_000  # of the context window, in characters
_IN_A_PLUGIN = "part of a plugin, which Claude Code can only disable whole"
_OVERRIDES = {
    "off": "Switched off in `skillOverrides`",
    "user-invocable-only": "Only the user can call it: `skillOverrides`",
}


def own_roots(project: Project) -> list[Root]:
    personal, *local = project.own_roots()
    return [
        Root(personal, "personal", WALK, serves_all_homes=True),
        *(Root(folder, "project", WALK) for folder in local),
    ]


def synced_root(project: Project) -> Root:
    """Read-only, since the next sync would undo a change."""
    return Root(project.home / "skills" / SYNCED, "synced", WALK, Origin.HUB, serves_all_homes=True)


def is_synced(project: Project, found: SkillFolder) -> bool:
    return found.key.startswith(f"{synced_root(project).folder}/")


def plugin_roots(project: Project, options: ClaudeSettings) -> list[Root]:
    """Those that are installed and enabled. The cache holds older copies too. Raises Unreadable."""
    enabled, roots = options.merged("enabledPlugins"), {}
    for name, installs in mapping(read_object(project.home / INSTALLED).get("plugins")).items():
        for install in map(mapping, installs if isinstance(installs, list) else [installs]):
            path, only_in = install.get("installPath"), install.get("projectPath")
            here = not only_in or (str(only_in).isprintable() and real(str(only_in)) == project.folder)
            if enabled.get(name) and here and isinstance(path, str) and path.isprintable():
                folder, plugin = (
                    in_copy(project.home / path, project.home, is_config) / "skills",
                    name.partition("@")[0],
                )
                roots[name] = Root(folder, f"{plugin} plugin's", WALK, Origin.HUB, prefix=f"{plugin}:")
    return list(roots.values())


def sight_of(root: Root, found: SkillFolder, options: ClaudeSettings) -> Visibility:
    """The command is the folder's name. Claude Code makes do with any frontmatter, or with none."""
    fields, name = found.header.fields, root.prefix + found.path
    override = "" if root.prefix else str(options.merged("skillOverrides").get(name))
    reasons = (
        _OVERRIDES.get(override) if override != "off" else None,
        only_for_the_user(fields),
        "Listed only once the agent works on a file that matches its `paths`" if fields.get("paths") else None,
    )
    description = str(fields.get("description") or "").strip() or _first_line(found)
    seen = Visibility(found, root, name, description, root.origin, None if found.header.chars else found.header.fault)
    disabled = _OVERRIDES["off"] if override == "off" else None
    switch = Switch(fixed=_IN_A_PLUGIN) if root.prefix else Switch((name,), (name,) if disabled else ())
    seen = replace(seen, switch=switch)
    return replace(seen, disabled=disabled, hidden=next(filter(None, reasons), None), bare=override == "name-only")


def index_view(description: str, options: ClaudeSettings) -> str:
    most, text = int(options.number("skillListingMaxDescChars") or _LONGEST), description.strip()
    return text if utf16_length(text) <= most else f"{utf16_start(text, most - 1)}…"


def build_listing(
    visibilities: Sequence[Visibility],
    tally: Callable[[str, str], Tally],
    options: ClaudeSettings,
    variables: Mapping[str, str],
) -> SkillIndex:
    """Over the budget, the most used keep their descriptions and the rest only their names."""
    given = variables.get("SLASH_COMMAND_TOOL_CHAR_BUDGET", "").strip()
    window = _LARGE_WINDOW if "[1m]" in str(options.get("model")).lower() else _WINDOW
    chosen = int(given) if given.isdecimal() and len(given) < 10 else 0
    budget = chosen or int(window * (options.number("skillListingBudgetFraction") or _SHARE))
    lines = {visibility.key: IndexLine("", utf16_length(f"- {_title(visibility)}\n")) for visibility in visibilities}
    room, nameless = budget - sum(line.cost for line in lines.values()) + 1, 0
    for visibility in sorted(
        visibilities, key=lambda visibility: -used.count if (used := tally(visibility.key, visibility.name).used) else 0
    ):
        when = str(visibility.found.header.fields.get("when_to_use") or "").strip()
        view = "" if visibility.bare else index_view(" - ".join(filter(None, (visibility.description, when))), options)
        if view and (more := utf16_length(f": {view}")) <= room:
            lines[visibility.key], room = IndexLine(view, lines[visibility.key].cost + more), room - more
        elif view:
            nameless += 1
    remark = f"{'about ' if not chosen else ''}{count(nameless, 'skill')} by name only" if nameless else ""
    return SkillIndex(max(sum(line.cost for line in lines.values()) - 1, 0), lines, budget, remark)


def _title(sight: Visibility) -> str:
    label = sight.root.prefix + str(sight.found.header.fields.get("name") or sight.found.path)
    return sight.name if label == sight.name else f"{sight.name} ({label})"


def _first_line(found: SkillFolder) -> str:
    with suppress(Unreadable):
        body = parse_skill(read_text(Path(found.real, SKILL_FILE)) or "").body
        line = body.strip().partition("\n")[0].lstrip("#").strip()
        return line if len(line) <= 100 else f"{line[:97]}..."
    return ""
