"""Which file names are a system's litter, which are safe to store and show, and which are one file on some disks."""

import unicodedata

from trimtab.core.text.patterns import lazy_regex

FINDER_ICON = "Icon\r"
# File managers, network disks and open editors leave these beside anybody's files.
_LITTER = frozenset(
    {
        *(".DS_Store", ".localized", FINDER_ICON, "__MACOSX", ".AppleDouble"),
        *("Thumbs.db", "ehthumbs.db", "desktop.ini", "Desktop.ini"),
        *(".directory", "@eaDir"),
    }
)
_LITTER_PATTERN = lazy_regex(
    r"(?s)\.[_#].+|\..+\.sw[m-p]|\.(?:nfs|fuse_hidden)[0-9a-f]{8,}|.+[:\uf03a]Zone\.Identifier"
)
# Controls, line breaks, bidi overrides, invisible separators and bytes that are not UTF-8. Words need joiners.
_UNPRINTABLE = lazy_regex("[\x00-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060-\u2069\ufeff\ud800-\udfff]")


def is_litter(name: str) -> bool:
    may_match = name.startswith(".") or name.endswith("Identifier")  # this runs on every file, at every look
    return name in _LITTER or (may_match and bool(_LITTER_PATTERN.fullmatch(name)))


def has_litter(path: str) -> bool:
    return any(map(is_litter, path.split("/")))


def is_printable(path: str) -> bool:
    """Unlike `str.isprintable`, this takes every kind of space, joiners, and characters newer than Python."""
    return path.isprintable() or not _UNPRINTABLE.search(path)


def spelled_out(path: str) -> str:
    return path if is_printable(path) else path.encode("unicode_escape").decode()


def caseless(path: str) -> str:
    """The same for paths that a Mac's disk takes for one: it minds neither case nor how an accent is spelled."""
    return unicodedata.normalize("NFD", path).casefold()
