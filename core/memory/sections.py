"""Find the sections and entries of a list of entries that somebody wrote as a Markdown document instead."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from trimtab.core.text.markdown import heading_level, introduces, is_heading, parse_blocks, warns

Span = tuple[int, int]

_LONG_ENTRY = 800  # real entries stay under about 720 characters


def document_spans(text: str, alone: bool) -> list[Span] | None:
    """Where the entries of `text` lie if it is a document; None if it is just one entry of several lines.

    `alone` means that the file has nothing else, which makes a document more likely.
    """
    if text.count("\n") < 2:
        return None
    spans = _blocks(text)
    sections = _sections([text[start:end] for start, end in spans])
    blocks, headed = (sum(len(body) for _, body in sections), sum(bool(head and body) for head, body in sections))
    if not (blocks >= 2 and headed >= (1 if alone else 2)) and not (blocks >= 3 and (alone or len(text) > _LONG_ENTRY)):
        return None
    # A line under "Never", or one that another section has too, means nothing without its heading.
    holders = Counter(block for _, body in sections for block in set(body))
    found: list[Span] = []
    position = 0
    for head, body in sections:
        own, position = spans[position : position + len(head) + len(body)], position + len(head) + len(body)
        bound = head and body and (warns(head[-1]) or any(holders[block] > 1 for block in body))
        found += [*own[: len(head) - 1], (own[len(head) - 1][0], own[-1][1])] if bound else own
    return found if len(found) > 1 else None


def regrouped(texts: Sequence[str]) -> list[str]:
    """A document's entries as a plain list, in which what stood under a heading still does.

    A section becomes one entry, or several that each have its heading if it is long. The lines under a
    document's title, or under its only heading, become an entry each.
    """
    sections = _sections(texts)
    levels = [heading_level(heading) for head, _ in sections for heading in head]
    titled = levels[:1] == [1] and levels.count(1) == 1
    only = sum(bool(body) for _, body in sections) == 1
    entries: list[str] = []
    for index, (head, body) in enumerate(sections):
        if not head or not body:
            entries += [*head, *body]
        elif only or (titled and index == 0 and len(head) == 1):
            entries += ["\n".join([*head, body[0]]), *body[1:]]
        else:
            entries.append("\n".join([*head, body[0]]))
            for block in body[1:]:
                longer = entries[-1] + ("\n" if block.startswith(("- ", "* ", "+ ")) else "\n\n") + block
                entries[-1:] = [longer] if len(longer) <= _LONG_ENTRY else [entries[-1], f"{head[-1]}\n{block}"]
    return entries


def headings_over(texts: Sequence[str]) -> dict[str, str]:
    """The section heading that each entry stands under. A document's title does not count."""
    sections = ((head[-1], body) for head, body in _sections(texts) if head)
    return {block: heading for heading, body in sections if heading_level(heading) > 1 for block in body}


def _sections(texts: Sequence[str]) -> list[tuple[list[str], list[str]]]:
    """Each run of ever deeper headings, with the blocks under it."""
    sections: list[tuple[list[str], list[str]]] = []
    for text in texts:
        head, body = sections[-1] if sections else ([], [])
        if not heading_level(text):
            sections[-1:] = [(head, body)]
            body.append(text)
        elif not is_heading(text):  # a section that is one entry
            sections += [([], [text]), ([], [])]
        elif head and not body and heading_level(text) > heading_level(head[-1]):
            head.append(text)
        else:
            sections.append(([text], []))
    return sections


def _blocks(text: str) -> list[Span]:
    """Headings, paragraphs, tables and single bullets. What a line introduces stays with that line."""
    starts = [0, *(match.end() for match in re.finditer("\n", text)), len(text)]
    cuts = [0]
    for block in parse_blocks(text):
        previous = text[cuts[-1] : starts[block.start]].strip()
        follows = introduces(previous) or block.is_code or block.kind == "hr"
        if not follows or block.level or is_heading(previous):
            cuts.append(starts[block.start])
            cuts += [starts[first] for first, _ in block.items if block.kind == "bullet_list"]
    spans = [stripped_span(text, start, end) for start, end in pairwise([*cuts, len(text)])]
    return [(start, end) for start, end in spans if end > start]


def stripped_span(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return start, start + len(piece.strip())
