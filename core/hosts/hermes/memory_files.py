"""Read the files that Hermes puts in every prompt, and say where it reads them differently."""

from pathlib import Path

from msgspec.structs import replace

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.memory import MemoryFile, Target
from trimtab.core.domain.settings import Settings
from trimtab.core.domain.snapshot import Instructions
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.config import DEFAULT_LIMITS, HermesConfig
from trimtab.core.hosts.hermes.prompt_filter import blocks_file
from trimtab.core.hosts.shared.entry_list import DELIMITER, EntryList, strict_entries
from trimtab.core.text.files import BOM, plain, read_text, text_or_nothing, whole_lines
from trimtab.core.text.words import count

_SOFT_LIMITS = {Target.MEMORY: 2000, Target.USER: 1000}  # at the default hard caps
_HEAD_SHARE, _TAIL_SHARE = 0.7, 0.2  # of the cap, in a file that is over it


def read_memory(home: Path, target: Target, config: HermesConfig, settings: Settings) -> MemoryFile:
    limit, limit_source = config.limits[target]
    scaled = max(round(_SOFT_LIMITS[target] * limit / DEFAULT_LIMITS[target]), 1)
    budget = settings.budget(target, limit, limit_source, scaled)
    path, enabled = layout.MEMORY_FILES[target], config.enabled[target]
    try:
        source = read_text(home / path) or ""
    except Unreadable as error:
        effect = ". Until then Hermes starts with no memory at all" if "UTF-8" in error.cause else ""
        return MemoryFile(target, path, budget, problem=error.cause + effect, enabled=enabled)
    document = EntryList(source)
    file = MemoryFile(target, path, budget, source=source, chars=document.chars, entries=tuple(document.entries))
    misreading = _misreading(source, document, limit)
    return replace(file, host_entries=len(strict_entries(plain(source))), misreading=misreading, enabled=enabled)


def _misreading(source: str, document: EntryList, limit: int) -> str | None:
    text = plain(source)
    parts = [entry for part in text.split(DELIMITER) if (entry := part.strip())]
    found = []
    if source.startswith(BOM):
        found.append("It starts with a byte order mark (BOM), so Hermes 0.19.0 blocks its first entry.")
    if not document.is_regular:
        stray = "has stray § delimiters or blank lines around them"
        shape = "is written as a Markdown document" if document.is_markdown else stray
        theirs = strict_entries(text)
        effects = []
        if theirs != document.entries:
            reading = count(len(theirs), "entry", "entries")
            ours = len(document.entries)
            how = " with the stray § inside" if len(theirs) == ours else f", not {ours}"
            effects.append(f"reads it as {reading}{how}")
        if text.strip() != DELIMITER.join(parts) or any(len(part) > limit for part in parts):
            effects.append("refuses to replace or remove any entry")
        elif document.is_markdown:
            effects.append("would overwrite all of it with one replace")
        found.append(f"It {shape}: Hermes {' and '.join(effects) or 'will rewrite it'}.")
    return " ".join(found) or None


def read_soul(home: Path, cap: int) -> tuple[Instructions, ...]:
    """Nothing if Hermes cannot read the file, or if its filter withholds it."""
    text = plain(text_or_nothing(home / layout.SOUL).strip())
    if not text or blocks_file(text):
        return ()
    if len(text) > cap:
        text = whole_lines(text, int(cap * _HEAD_SHARE), len(text) - int(cap * _TAIL_SHARE))
    return (Instructions(layout.SOUL, text),) if text else ()
