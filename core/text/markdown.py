"""The block structure of Markdown: its headings, lists, code and tables, and the lines that each takes."""

import re
from functools import cache
from typing import Any

from msgspec import Struct

from trimtab.core.text.patterns import lazy_regex

HEADING_START = lazy_regex(r"^\n?#{1,6} ", re.MULTILINE)  # matches inside code too
_HEADING = lazy_regex(r"(#{1,6}) +\S[^\n]*")
_WARNING = lazy_regex(r"\b(?:never|don'?t|do not|avoid|wrong|bad|anti-?patterns?)\b|不要|禁止|错误", re.IGNORECASE)
_CODE = ("fence", "code_block")


class MarkdownBlock(Struct, frozen=True):
    """A top-level block. Lines count from 0, and each range stops before its end."""

    kind: str  # as markdown-it names it: "paragraph", "bullet_list", "hr" and so on
    start: int
    end: int
    level: int  # 0 unless it is a heading
    items: list[tuple[int, int]] = []  # the lines of each item, if it is a list
    verbatim: list[tuple[int, int]] = []  # the lines of each table or code block that it is or holds

    @property
    def is_code(self) -> bool:
        return self.kind in _CODE


def parse_blocks(text: str, commonmark: bool = False) -> list[MarkdownBlock]:
    """HTML and underlined headings are read as plain text, unless `commonmark` is set."""
    blocks: list[MarkdownBlock] = []
    for token in (token for token in _parser(commonmark).parse(text) if token.map):
        kind, (start, end) = token.type.removesuffix("_open"), token.map
        if token.level == 0:
            blocks.append(MarkdownBlock(kind, start, end, int(token.tag[1]) if kind == "heading" else 0))
        elif token.level == 1 and kind == "list_item":
            blocks[-1].items.append((start, end))
        if kind in _CODE or kind == "table":
            blocks[-1].verbatim.append((start, end))
    return blocks


def open_fence(text: str) -> str:
    """The line that would close a code block left open at the end, or an empty string."""
    fences = [token for token in _parser(False).parse(f"{text}\n\n\0") if token.type == "fence"]
    return fences[-1].markup if fences and fences[-1].content.rstrip().endswith("\ufffd") else ""


def is_heading(text: str) -> bool:
    return _HEADING.fullmatch(text) is not None


def heading_level(text: str) -> int:
    """The level of the heading that opens the text, or 0 if none does."""
    return len(match[1]) if (match := _HEADING.match(text)) else 0


def warns(heading: str) -> bool:
    """Whether the lines under this heading say what not to do."""
    return _WARNING.search(heading) is not None


def introduces(text: str) -> bool:
    """Whether the text ends in a colon, so that the next block belongs with it."""
    return text.rstrip("*").endswith((":", "："))


@cache
def _parser(commonmark: bool) -> Any:
    from markdown_it import MarkdownIt  # slow to load, and most commands parse no Markdown

    unwanted = ["inline", "reference" if commonmark else "lheading"]
    return MarkdownIt("commonmark", {"html": commonmark}).enable("table").disable(unwanted)
