"""The places where a skill's Markdown names a file or a heading."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum

from msgspec import Struct

from trimtab.core.text.markdown import parse_blocks
from trimtab.core.text.patterns import lazy_regex

DEFINITION = lazy_regex(r"^ {0,3}\[(?P<label>[^\]^][^\]]{0,200})\]: +(?P<target>[^\s<>]+)(?: +[\"'(].*[\"')])?\s*$")
_INLINE = lazy_regex(
    r"\]\((?:<(?P<spaced>[^<>\n]+)>|(?P<target>(?:[^\s()<>]|\([^\s()<>]*\))+))(?: +(?:\"[^\"]*\"|'[^']*'))?\)"
)
_ATTRIBUTE = lazy_regex(r"<(?:a|img)\b[^<>]{0,200}?\b(?:href|src)=[\"'](?P<target>[^\"'<>]+)[\"']")
_CODE_SPAN = lazy_regex(r"(?<!`)(`{1,3})(?!`).+?(?<!`)\1(?!`)")
_SUPPORT_PATH = lazy_regex(r"`((?:references|templates|assets|scripts)/[\w./-]+\.\w+)[` ]")
_NOT_RELATIVE = lazy_regex(r"[a-zA-Z][a-zA-Z0-9+.-]*:|[/~$]|.*[?*{]")


class Form(StrEnum):
    INLINE = "inline"
    DEFINITION = "definition"
    HTML = "html"
    MENTION = "mention"  # a path in backticks, which is relative to the skill and not to its own file


class Link(Struct, frozen=True):
    """`target` is at `column` of `line`, both from 0. The whole link ends at the column `end`."""

    form: Form
    target: str
    line: int
    column: int
    end: int

    @property
    def path(self) -> str:
        return self.target.partition("#")[0]

    @property
    def fragment(self) -> str:
        """With its `#`, or empty."""
        return self.target[len(self.path) :]


class Edit(Struct, frozen=True):
    """Another target for a link, and words to put after the link."""

    link: Link
    target: str
    remark: str = ""


def lines_of(source: str) -> list[str]:
    """Lines with their ends. Unlike `str.splitlines`, it breaks only where Markdown does."""
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", source)


def find_links(lines: Sequence[str]) -> list[Link]:
    """The relative links that are not in a code block."""
    found = [link for number, line in enumerate(lines) for link in _links_in(line, number)]
    if not found:
        return []
    spans = (span for block in parse_blocks("".join(lines)) for span in block.verbatim)
    code = {number for start, end in spans if not _is_table(lines[start]) for number in range(start, end)}
    return [link for link in found if link.line not in code]


def edited(lines: Sequence[str], edits: Iterable[Edit]) -> list[str]:
    result = list(lines)
    changes = set()
    for edit in edits:
        link = edit.link
        changes.add((link.line, link.column, link.column + len(link.target), edit.target))
        changes.add((link.line, link.end, link.end, edit.remark))
    for number, start, end, text in sorted(changes, reverse=True):
        result[number] = result[number][:start] + text + result[number][end:]
    return result


def without_targets(line: str) -> str:
    """What a line says, wherever its links lead."""
    return edited([line], (Edit(link, "") for link in _links_in(line, 0) if link.form is not Form.MENTION))[0]


def anchors(titles: Iterable[str]) -> list[str]:
    """The fragment that leads to each heading of one file, as GitHub spells it."""
    seen, found = Counter[str](), []
    for title in titles:
        name = re.sub(r"[^\w\- ]", "", re.sub(r"\]\([^()]*\)", "", title).lower()).replace(" ", "-")
        found.append(f"#{name}-{seen[name]}" if seen[name] else f"#{name}")
        seen[name] += 1
    return found


def _is_table(first_line: str) -> bool:
    return "|" in first_line and not first_line.startswith(("    ", "\t")) and not re.search("```|~~~", first_line)


def _links_in(line: str, number: int) -> Iterator[Link]:
    if not any(mark in line for mark in ("](", "]:", "/", "<")):
        return
    spans = list(_CODE_SPAN.finditer(line))
    for form, pattern in ((Form.INLINE, _INLINE), (Form.DEFINITION, DEFINITION), (Form.HTML, _ATTRIBUTE)):
        for match in pattern.finditer(line):
            group = "target" if match["target"] else "spaced"
            is_code = any(span.start() <= match.start() < span.end() for span in spans)
            if not is_code and not _NOT_RELATIVE.match(match[group]):
                yield Link(form, match[group], number, match.start(group), match.end())
    for span in spans:
        if path := _SUPPORT_PATH.match(span[0]):
            label_of = _INLINE.match(line, span.end())
            yield Link(Form.MENTION, path[1], number, span.start() + 1, (label_of or span).end())
