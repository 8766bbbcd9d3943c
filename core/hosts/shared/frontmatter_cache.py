"""The frontmatter of each SKILL.md, which is parsed again only when the file changes."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from trimtab.core.domain.errors import Unreadable
from trimtab.core.safety.secrets import has_secret
from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.text.cache import WORTH_KEEPING, Cache, Revision, is_settled, revision_of
from trimtab.core.text.files import plain, read_text


class Header(Struct, frozen=True, array_like=True):
    revision: Revision
    fields: dict[Any, Any]
    chars: int = 0
    fault: str | None = None
    links: int = 1  # hard ones
    settled: bool = False  # when it was read


_READ: dict[str, Header] = {}  # by path, for every home: several can have the same roots


def read_header(path: str) -> Header:
    try:
        status = os.stat(path)
    except OSError as error:
        return Header((), {}, fault=error.strerror)
    revision, head = revision_of(status), _READ.get(path)
    if head is None or head.revision != revision or not head.settled:
        settled = is_settled(revision)
        try:
            source = read_text(Path(path)) or ""
            text = parse_skill(source)
            head = Header(revision, text.fields, len(plain(source)), text.fault, status.st_nlink, settled)
        except Unreadable as error:
            head = Header(revision, {}, fault=error.cause, settled=settled)
        _READ[path] = head
    return head


class HeaderCache:
    """One home's, from one process to the next."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._kept = cache.load("heads", dict[str, Header]) or {}
        for path, head in self._kept.items():
            _READ.setdefault(path, head)

    def keep(self, paths: Iterable[str]) -> None:
        heads = {path: head for path in paths if (head := _READ.get(path))}
        if len(heads) < WORTH_KEEPING:
            return
        kept = {path: new for path, new in heads.items() if self._kept.get(path) is new or _can_be_kept(path, new)}
        if kept != self._kept:
            self._cache.store("heads", kept)
        self._kept = kept


def _can_be_kept(path: str, head: Header) -> bool:
    """YAML has values, such as dates, that would come back as something else."""
    try:
        faithful = repr(msgspec.msgpack.decode(msgspec.msgpack.encode([path, head.fields]))[1]) == repr(head.fields)
    except (ValueError, OverflowError, TypeError):
        return False
    return faithful and head.settled and not head.fault and not has_secret(repr(head.fields))
