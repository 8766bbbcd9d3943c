"""Read the files that Hermes puts in every prompt, and say where it reads them differently."""

import os
import stat
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.memory import MemoryFile, Target, Unloaded
from trimtab.core.domain.places import Places
from trimtab.core.domain.settings import Settings
from trimtab.core.domain.snapshot import Instructions
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.config import HermesConfig
from trimtab.core.hosts.hermes.memory_settings import DEFAULT_LIMITS
from trimtab.core.hosts.hermes.prompt_filter import blocked_among, blocks_file
from trimtab.core.hosts.shared.entry_list import DELIMITER, EntryList, strict_entries
from trimtab.core.hosts.shared.misplaced_memory import misplaced
from trimtab.core.text.files import BOM, plain, read_text, text_or_nothing, whole_lines
from trimtab.core.text.words import count

_SOFT_LIMITS = {Target.MEMORY: 2000, Target.USER: 1000}  # at the default hard caps
_HEAD_SHARE, _TAIL_SHARE = 0.7, 0.2  # of the cap, in a file that is over it


def read_memory(home: Path, config: HermesConfig, settings: Settings) -> tuple[MemoryFile, ...]:
    files = [_read(home, target, config, settings) for target in Target]
    fault = None if config.newer else _start_fault(files, config)
    failed = Unloaded(f"{fault}, so Hermes 0.19.0 starts with no memory at all") if fault else None
    return tuple(replace(file, unloaded=file.unloaded or failed) for file in files)


def _read(home: Path, target: Target, config: HermesConfig, settings: Settings) -> MemoryFile:
    own, path = config.memory[target], layout.MEMORY_FILES[target]
    scaled = max(round(_SOFT_LIMITS[target] * own.limit / DEFAULT_LIMITS[target]), 1)
    file = MemoryFile(
        target,
        path,
        settings.budget(target, own.limit, own.limit_source, scaled),
        unloaded=Unloaded(own.switched_off, chosen=True) if own.switched_off else _locked_out(home / path),
        passed_over=misplaced(Places(home), home / path, home),
    )
    try:
        source = read_text(home / path) or ""
    except Unreadable as error:
        effect = ". Until then Hermes starts with no memory at all" if "UTF-8" in error.cause else ""
        return replace(file, problem=error.cause + effect)
    document = EntryList(source)
    return replace(
        file,
        source=source,
        chars=document.chars,
        entries=(entries := tuple(document.entries)),
        host_entries=len(strict_entries(plain(source))),
        misreading=_misreading(source, document, own.limit, config.newer),
        withheld=blocked_among(entries, config.newer),
    )


def _start_fault(files: Sequence[MemoryFile], config: HermesConfig) -> str | None:
    """Hermes 0.19.0 loads both files in one go, and passes over any error in that."""
    for file in files:
        if "UTF-8" in (file.problem or ""):
            return f"{file.name} is not valid UTF-8"
        if file.entries and config.memory[file.target].limit_is_text:
            return f"memory.{file.target}_char_limit is in quotes or a variable, not a plain number"
    return config.memory_fault


def _locked_out(file: Path) -> Unloaded | None:
    """Hermes makes the lock, so that shows which user it runs as. It reads a file that it may not open as empty."""
    with suppress(OSError):
        status, agent = file.stat(), os.stat(f"{file}.lock").st_uid
        if agent not in (0, status.st_uid) and not status.st_mode & (stat.S_IRGRP | stat.S_IROTH):
            return Unloaded(f"only user {status.st_uid} may read it, and its lock is that of user {agent}")
    return None


def _misreading(source: str, document: EntryList, limit: int, newer: bool) -> str | None:
    text = plain(source)
    parts = [entry for part in text.split(DELIMITER) if (entry := part.strip())]
    found = []
    if source.startswith(BOM) and not newer:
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


def read_soul(home: Path, config: HermesConfig) -> tuple[Instructions, ...]:
    """Nothing if Hermes cannot read the file. With no cap in the config, a model with a large window gets more."""
    text, cap = plain(text_or_nothing(home / layout.SOUL).strip()), config.soul_cap
    if not text:
        return ()
    if blocks_file(text, config.newer):
        return (Instructions(layout.SOUL, "", "withheld by Hermes's filter"),)
    if len(text) <= cap:
        return (Instructions(layout.SOUL, text),)
    kept = whole_lines(text, int(cap * _HEAD_SHARE), len(text) - int(cap * _TAIL_SHARE))
    return (Instructions(layout.SOUL, kept, f"over {cap:,}: its middle may be cut"),)
