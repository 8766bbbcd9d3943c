"""Read MEMORY.md and USER.md, with their caps and their provenance."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.memory import Budget, Kind, MemoryFile, Target, Unloaded
from trimtab.core.domain.settings import Settings
from trimtab.core.domain.snapshot import Problem
from trimtab.core.hosts.base.memory_files import budget_of
from trimtab.core.hosts.openclaw import bootstrap, caps
from trimtab.core.hosts.openclaw.agents import Agent, agent_setting, entries_of
from trimtab.core.hosts.openclaw.config import OpenClawConfig
from trimtab.core.hosts.openclaw.provenance import Provenance
from trimtab.core.hosts.shared.entry_list import DELIMITER_LINE, EntryList
from trimtab.core.memory.formats import Document
from trimtab.core.memory.markdown_file import Dialect, MarkdownFile
from trimtab.core.memory.markdown_split import Piece, joined
from trimtab.core.text.files import digest, mapping, plain, utf16_length

FILES = {Target.MEMORY: "MEMORY.md", Target.USER: "USER.md"}
HERMIONE = "plugins.entries.hermione"
HERMIONE_LIMITS = {Target.MEMORY: ("memoryCharLimit", 2200), Target.USER: ("userCharLimit", 1375)}
_REVIEW = {"turns": "memoryReviewTurns", "tool_calls": "skillReviewCalls", "flush_turns": "flushMinTurns"}
_MARKUP = re.compile(r"^ {0,3}(?:#{1,6} |<!--)|\A\s*[-*+] ", re.MULTILINE)


def has_hermione(config: OpenClawConfig) -> bool:
    is_off = any(config.at(f"{section}.enabled") is False for section in (HERMIONE, "plugins"))
    return config.at(HERMIONE) is not None and not is_off


def review_settings(config: OpenClawConfig, problems: list[Problem]) -> dict[str, Any]:
    """Hermione's thresholds, under the names that Trimtab's settings have for them."""
    if not has_hermione(config):
        return {}
    found: dict[str, Any] = {
        ours: config.number(f"{HERMIONE}.config.{theirs}", problems) for ours, theirs in _REVIEW.items()
    }
    if (cooldown := config.number(f"{HERMIONE}.config.reviewCooldownMs", problems, least=0)) is not None:
        found["cooldown_minutes"] = min(cooldown / 60_000, 1_000_000)
    if steps := config.number(f"{HERMIONE}.config.maxIterations", problems):
        found["steps"] = min(max(steps, 2), 8)
    return {name: value for name, value in found.items() if value is not None}


def file_caps(agent: Agent, config: OpenClawConfig, problems: list[Problem]) -> tuple[tuple[int, str], int]:
    """The cap on each workspace file, with where it comes from, and the cap on all of them together."""

    def setting(name: str, default: int) -> tuple[int, str]:
        own = config.number(name, problems, mapping(entries_of(config).get(agent.id)))
        shared = config.number(f"agents.defaults.{name}", problems)
        return own or shared or default, f"{name} of {agent.id}" if own else name if shared else "default"

    return setting("bootstrapMaxChars", caps.PER_FILE), setting("bootstrapTotalMaxChars", caps.TOTAL)[0]


def budgets(
    agent: Agent, config: OpenClawConfig, settings: Settings, problems: list[Problem]
) -> dict[Target, tuple[Budget, int]]:
    """Each file's budget, and how much of it OpenClaw would put into the prompt."""
    per_file, total = file_caps(agent, config, problems)
    left, found = caps.room_left(agent.workspace, per_file[0], total), {}
    for target, name in FILES.items():
        fixed = [(caps.USER, "fixed")] if target is Target.USER else []
        limits = [per_file, *fixed, (left[name], f"left of the total {total:,}")]
        allowance, source = min(limits, key=lambda limit: limit[0])
        budget = budget_of(settings, target, max(allowance, 1), source)
        if has_hermione(config):
            key, default = HERMIONE_LIMITS[target]
            own = config.number(f"{HERMIONE}.config.{key}", problems)
            if (own or default) <= allowance:
                budget = budget_of(
                    settings, target, own or default, f"Hermione's {key if own else 'default'}", cuts=False
                )
        found[target] = budget, allowance
    return found


def why_unloaded(agent: Agent, config: OpenClawConfig, name: str) -> Unloaded | None:
    if agent_setting(agent, config, "contextInjection") == "never":
        return Unloaded("`contextInjection` is `never` in the config", chosen=True)
    reason = bootstrap.refusal(agent.workspace / name)
    return Unloaded(reason) if reason else None


def with_provenance(
    file: MemoryFile, look_up: Callable[[str, str], Provenance | None], problems: list[Problem]
) -> MemoryFile:
    try:
        row = look_up(file.name, current := digest(file.source.encode()))
    except Unreadable as error:
        problems.append(Problem(error.path, error.cause))
        return replace(file, frozen="OpenClaw's record of who wrote it cannot be read")
    if row and not row.trusted:
        effect = "OpenClaw has marked it untrusted, and leaves it out of the prompt"
        problems.append(Problem(file.path, f"{effect}. To clear that, have the agent delete it and write it anew"))
        file = replace(file, unloaded=file.unloaded or Unloaded("OpenClaw has marked it untrusted"))
    elif row and row.hash != current and not file.problem:
        effect = "so OpenClaw will stop loading it at the agent's next write"
        advice = "Put the agent's version back: `trimtab history` may have it"
        problems.append(Problem(file.path, f"it has changed since the agent last wrote it, {effect}. {advice}"))
    return replace(file, frozen="OpenClaw would stop loading it after an outside edit") if row and row.trusted else file


def _whole(pieces: Sequence[Piece]) -> str:
    return joined(pieces).rstrip()


def _settles(piece: Piece, promoted: bool) -> tuple[Kind, str] | None:
    if re.search(r"status:\s*superseded", piece.lead, re.IGNORECASE):
        return Kind.SUPERSEDED, "Marked as superseded, yet it still goes to the model on every turn."
    if not promoted:
        return None
    if recalls := re.search(r"\brecalls=([1-9]\d*)", piece.body):
        return Kind.REFERENCE, f"Promoted by OpenClaw's dreaming, after the agent had recalled it ({recalls[0]})."
    return Kind.PROMOTED, "Promoted by OpenClaw's dreaming, with no recall. In memory/ a search still finds it."


DIALECT = Dialect(
    _whole,
    utf16_length,
    leads=re.compile(r"<!--\s*(?:openclaw-memory-\w+|observed|status):", re.IGNORECASE),
    tails=re.compile(r"<!--\s*(?:trigger|importance|project):[^\n]*-->", re.IGNORECASE),
    generated=re.compile(r"Promoted From Short-Term Memory(?: \([^)]*\))?", re.IGNORECASE),
    settles=_settles,
)


def document_of(source: str, hermione: bool) -> Document:
    """Each file keeps the format that it has. One that shows neither is a list if Hermione writes it."""
    text = plain(source)
    outside_code = re.sub(r"(?ms)^```.*?^```", "", text) if "§" in text else ""
    if DELIMITER_LINE.search(outside_code) or (hermione and not _MARKUP.search(text)):
        return EntryList(source, utf16_length)
    return MarkdownFile(source, DIALECT)
