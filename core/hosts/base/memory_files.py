"""Read a memory file whose host cuts it when it is too long."""

from msgspec.structs import replace

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.memory import Budget, MemoryFile, Target
from trimtab.core.domain.places import Places
from trimtab.core.domain.settings import Settings
from trimtab.core.memory.formats import Opener
from trimtab.core.memory.markdown_file import MarkdownFile
from trimtab.core.text.files import read_text

SOFT_SHARE = 0.9


def budget_of(settings: Settings, target: Target, limit: int, source: str, cuts: bool = True) -> Budget:
    return replace(settings.budget(target, limit, source, max(int(limit * SOFT_SHARE), 1)), cuts=cuts)


def read_memory(places: Places, path: str, target: Target, budget: Budget, opener: Opener) -> MemoryFile:
    file = MemoryFile(target, path, budget, outside="" if (spelled := places.spelled(path)) == path else spelled)
    try:
        source = read_text(places.locate(path)) or ""
    except Unreadable as error:
        return replace(file, problem=error.cause)
    document = opener(target, source)
    entries, spots = tuple(document.entries), document.spots if isinstance(document, MarkdownFile) else {}
    file = replace(file, source=source, chars=document.chars, lines=document.lines)
    return replace(file, entries=entries, host_entries=len(entries), spots=spots)
