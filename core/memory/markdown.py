"""Entries in a memory file that somebody wrote as a Markdown document."""

import re

Span = tuple[int, int]

_HEADING = re.compile(r"#{1,6} +\S[^\n]*")
_LONG_ENTRY = 800  # real entries stay under about 720 characters


def is_heading(text: str) -> bool:
    return _HEADING.fullmatch(text) is not None


def document_spans(text: str, alone: bool) -> list[Span] | None:
    """Where the entries of `text` lie if it is a document; None if it is just one entry of several lines.

    `alone` means that the file has nothing else, which makes a document more likely.
    """
    if text.count("\n") < 2:
        return None
    spans = _blocks(text)
    headings = sum(is_heading(text[start:end]) for start, end in spans)
    blocks = len(spans) - headings
    if blocks >= 2 and headings >= (1 if alone else 2):
        return spans
    return spans if blocks >= 3 and (alone or len(text) > _LONG_ENTRY) else None


def _blocks(text: str) -> list[Span]:
    """Headings, paragraphs, tables and single bullets. What a line introduces stays with that line."""
    from markdown_it import MarkdownIt  # few files need it

    starts = [0, *(match.end() for match in re.finditer("\n", text)), len(text)]
    cuts = {0}
    introduced = False
    for token in MarkdownIt().enable("table").disable("lheading").parse(text):
        if token.map is None or token.nesting < 0:
            continue
        start = starts[token.map[0]]
        if token.level == 0:
            previous = text[max(cuts) : start].strip()
            follows = previous.rstrip("*").endswith((":", "：")) or token.type in (
                "fence",
                "code_block",
                "hr",
            )
            introduced = follows and token.type != "heading_open" and not is_heading(previous)
            if not introduced:
                cuts.add(start)
        elif token.level == 1 and token.type == "list_item_open" and token.markup in "-*+" and not introduced:
            cuts.add(start)
    ordered = sorted(cuts)
    spans = [stripped_span(text, start, end) for start, end in zip(ordered, [*ordered[1:], len(text)], strict=True)]
    return [(start, end) for start, end in spans if end > start]


def stripped_span(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return start, start + len(piece.strip())
