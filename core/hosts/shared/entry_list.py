"""A `§`-delimited memory file, edited entry by entry with everything else left as it was."""

import re
from collections.abc import Callable

from trimtab.core.domain.errors import Refused
from trimtab.core.memory.sections import document_spans, regrouped, stripped_span
from trimtab.core.text.files import BOM, plain, styled_like

DELIMITER = "\n§\n"
DELIMITER_LINE = re.compile(r"^[^\S\n]*§[^\S\n]*$", re.MULTILINE)


def strict_entries(text: str) -> list[str]:
    """The entries that the agent finds: only an exact delimiter splits, and repeats count once."""
    return list(dict.fromkeys(entry for part in text.split(DELIMITER) if (entry := part.strip())))


def check_is_one_entry(text: str) -> None:
    if DELIMITER_LINE.search(text):
        raise Refused("a line with only § would split the entry in two.")


def without_delimiters(before: str, after: str) -> tuple[str, str]:
    """Two texts for a diff. Between entries of one line each, a delimiter would be matched with the wrong one."""
    if not all(set(text.strip().split("\n")[1::2]) <= {"§"} for text in (before, after)):
        return before, after
    tidy = before.replace(DELIMITER, "\n"), after.replace(DELIMITER, "\n")
    return tidy if "§" not in "\n".join(tidy).split("\n") else (before, after)


class EntryList:
    """Entries, and the gaps before, between and after them."""

    def __init__(self, source: str, units: Callable[[str], int] = len) -> None:
        self._style, self._units = source, units
        self._texts: list[str] = []
        self._gaps: list[str] = []
        self.is_markdown = False
        text = plain(source)
        edges = [0, *(edge for line in DELIMITER_LINE.finditer(text) for edge in line.span()), len(text)]
        parts = [stripped_span(text, start, end) for start, end in zip(edges[::2], edges[1::2], strict=True)]
        parts = [(start, end) for start, end in parts if end > start]
        position = 0
        for offset, part_end in parts:
            spans = document_spans(text[offset:part_end], alone=len(parts) == 1)
            self.is_markdown |= spans is not None
            for start, end in spans or [(0, part_end - offset)]:
                self._gaps.append(text[position : offset + start])
                self._texts.append(text[offset + start : offset + end])
                position = offset + end
        self._gaps.append(text[position:])
        inner, outer = self._gaps[1:-1], self._gaps[0] + self._gaps[-1]
        self.is_regular = all(gap == DELIMITER for gap in inner) and not outer.strip()

    @property
    def entries(self) -> list[str]:
        return list(dict.fromkeys(self._texts))

    @property
    def chars(self) -> int:
        """The size that the agent's cap applies to."""
        entries = dict.fromkeys(self._texts) if self.is_regular else strict_entries(self._text())
        return sum(map(self._units, entries)) + len(DELIMITER) * max(len(entries) - 1, 0)

    @property
    def lines(self) -> int:
        return 0  # no host caps a list by its lines

    def setting(self, entry: str) -> str:
        return ""

    def restore(self, entry: str, setting: str) -> None:
        self.add(entry)

    def quoted(self, entry: str) -> tuple[str, str]:
        return "", entry

    def __contains__(self, entry: str) -> bool:
        return entry in self._texts

    def render(self) -> str:
        return styled_like(self._style, self._text())

    def add(self, entry: str, after: str | None = None, first: bool = False) -> None:
        """Insert an entry that is not there yet: at the end, unless told where."""
        if entry in self:
            return
        if not self._texts:
            self._texts, self._gaps = [entry], ["", ""]
            return
        index = 0 if first else self._texts.index(after) + 1 if after else len(self._texts)
        self._texts.insert(index, entry)
        self._gaps.insert(max(index, 1), DELIMITER)

    def replace(self, entry: str, new: str) -> None:
        if new not in self:
            self._texts[self._texts.index(entry)] = new
        if new != entry:
            self.remove(entry)

    def remove(self, entry: str) -> None:
        """Remove every copy, each with the weaker of the two gaps around it."""
        while entry in self._texts:
            index = self._texts.index(entry)
            before, after = self._gaps[index : index + 2]
            if len(self._texts) == 1:
                kept = ""
            elif index in (0, len(self._texts) - 1):
                kept = after if index else before
            else:
                kept = max(before, after, key=lambda gap: ("§" in gap, gap.count("\n")))
            del self._texts[index]
            self._gaps[index : index + 2] = [kept]

    def repair(self) -> None:
        """Drop the BOM and put one exact delimiter between entries."""
        parts: list[list[str]] = []
        for gap, text in zip(self._gaps, self._texts, strict=False):
            parts += [[]] if "§" in gap or not parts else []
            parts[-1].append(text)
        self._texts = list(dict.fromkeys(text for part in parts for text in regrouped(part)))
        self._gaps = ["", *[DELIMITER] * (len(self._texts) - 1), ""] if self._texts else [""]
        self._style = self._style.removeprefix(BOM)
        self.is_markdown, self.is_regular = False, True

    def _text(self) -> str:
        return "".join(gap + text for gap, text in zip(self._gaps, [*self._texts, ""], strict=True))
