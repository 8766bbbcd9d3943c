"""Recover what can be from a damaged .usage.json, pins first."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from typing import Any

from msgspec import Struct

from trimtab.core.domain.intents import RebuildRecords
from trimtab.core.hosts.hermes import backups, layout, usage
from trimtab.core.hosts.hermes.usage import render_usage
from trimtab.core.text.files import digest, read_bytes
from trimtab.core.text.words import count

_STRING = r'"(?:[^"\\\n]|\\.){0,500}"'
_RECORD = re.compile(rf"({_STRING})\s*:\s*\{{")
_FIELD = re.compile(rf'"(\w+)"\s*:\s*({_STRING}|null|false|true|\d{{1,15}}(?=\s*[,}}\n]))')
_PINNED = re.compile(r'"pinned"\s*:\s*[tT]')  # even if it is cut short there
_KNOWN = frozenset(usage.new_record(datetime.min))  # noqa: DTZ901


class Salvage(Struct, frozen=True):
    records: dict[str, Any]
    filled: list[str]  # the keys that an older copy had to complete
    partial: list[str]  # those whose pin is unknown
    whole: bool  # whether nothing can have been lost


def rebuilt_records(home: Path, last_written: bytes, now: datetime) -> tuple[RebuildRecords, str]:
    """The repair, and an account of what it recovers. `last_written` is the file as Trimtab last left it."""
    damaged, name = read_bytes(home / layout.USAGE) or b"", layout.USAGE.rpartition("/")[2]
    saved = (file.data for backup in backups.backups(home) for file in backups.files_in(backup, name.__eq__))
    found = salvage(damaged, chain([last_written], islice(saved, 1)), now)
    pins = [key for key, record in found.records.items() if record.get("pinned")]
    account = f"Pins recovered: {', '.join(pins) or 'none'}. {count(len(found.records), 'record')} recovered"
    account += f", {len(found.filled):,} of them from an older copy." if found.filled else "."
    if found.partial:
        account += f" Whether {', '.join(found.partial)} had a pin is lost."
    if not found.whole:
        account += " Records in the damaged part may be missing, so check your pins afterwards."
    return RebuildRecords(digest(damaged), render_usage(found.records, None)), account


def salvage(damaged: bytes, older: Iterable[bytes], now: datetime) -> Salvage:
    """What the damaged file still says wins over the `older` copies, which come newest first.

    A record that was not read whole counts as viewed now: its latest use may be in the lost part.
    """
    records, torn = _readable(damaged)
    intact = damaged.rstrip().endswith(b"}") and bool(records) and not torn
    filled = set()
    for copy in () if intact else older:
        for key, record in _readable(copy)[0].items():
            if key in torn or key not in records:
                records[key] = record | records.get(key, {})
                filled.add(key)
    for key in torn | filled:
        records[key]["last_viewed_at"] = now.isoformat()
    return Salvage(records, sorted(filled), sorted(key for key in torn if "pinned" not in records[key]), intact)


def _readable(data: bytes) -> tuple[dict[str, Any], set[str]]:
    text, decoder = data.decode("utf-8-sig", "replace"), json.JSONDecoder(strict=False)
    with suppress(ValueError, RecursionError):
        if isinstance(whole := decoder.decode(text), dict):
            return {key: record for key, record in whole.items() if isinstance(record, dict)}, set()
    records: dict[str, Any] = {}
    torn = set()
    starts = list(_RECORD.finditer(text))
    for start, end in zip(starts, [*(later.start() for later in starts[1:]), len(text)], strict=False):
        stretch = text[start.end() - 1 : end]
        try:
            record, whole = decoder.raw_decode(stretch)[0], True
        except (ValueError, RecursionError):
            record, whole = {name: _value(value) for name, value in reversed(_FIELD.findall(stretch))}, False
            record |= {"pinned": True} if _PINNED.search(stretch) else {}
        if isinstance(key := _value(start[1]), str) and record.keys() & _KNOWN:
            records[key] = record
            torn |= set() if whole else {key}
    return records, torn


def _value(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except ValueError:
        return None
