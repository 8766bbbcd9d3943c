"""A Markdown memory file, edited entry by entry. Every byte that an edit does not concern stays."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from operator import attrgetter, indexOf

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.domain.memory import Kind, Spot
from trimtab.core.memory.markdown_split import LINE, Part, Piece, joined, pieces_of
from trimtab.core.text.files import BOM, plain
from trimtab.core.text.patterns import lazy_regex

_NAME = attrgetter("name")
_NOTES = "Notes"  # new entries go under this, since the last heading of a file may change their meaning
# A heading that says only what sort of entries follow, or when they were written.
_GENERAL = lazy_regex(
    r"(?:[\W\d_]|\b(?:and|key|my|important|general|misc\w*|other|more|long|short|term|durable|standing|active|"
    r"user|about|the|me|profile|memory|memories|index|notes?|facts?|preferences?|rules?|directives?|conventions?|"
    r"decisions?|lessons?|learn\w+|environment|setup|context|feedback|references?|tips?|gotchas|md)\b|"
    r"笔记|备注|偏好|规则|事实|记忆|其他|用户|环境|经验|长期)*+",
    re.IGNORECASE,
)


class Dialect(Struct, frozen=True):
    """How one host reads Markdown memory."""

    loaded: Callable[[Sequence[Piece]], str]  # the text that its caps apply to
    units: Callable[[str], int]
    leads: re.Pattern[str] | None = None  # the comments that belong to the entry below them
    tails: re.Pattern[str] | None = None  # the comments that belong to the entry that they follow
    generated: re.Pattern[str] | None = None  # the titles of sections that the host writes, which go when emptied
    # The kind that an entry's markup gives it, and why. The flag says whether it is in a generated section.
    settles: Callable[[Piece, bool], tuple[Kind, str] | None] = lambda piece, generated: None


class MarkdownFile:
    """An entry is named by its text, without its bullet. The name of a text that is there twice says which it is."""

    def __init__(self, source: str, dialect: Dialect) -> None:
        self._dialect, self._newline = dialect, next(iter(re.findall(r"\r\n|\r|\n", source[:10_000])), "\n")
        self.pieces = list(pieces_of(source, dialect.leads, dialect.tails))
        self._title = _title_of(self.pieces)
        self.spots = dict(self._name_entries())  # as it was read

    @property
    def entries(self) -> list[str]:
        return [piece.name for piece in self.pieces if piece.part is Part.ENTRY]

    @property
    def chars(self) -> int:
        return self._dialect.units(self._dialect.loaded(self.pieces))

    @property
    def lines(self) -> int:
        return len(LINE.findall(self._dialect.loaded(self.pieces)))

    def __contains__(self, entry: str) -> bool:
        return bool(entry) and entry in map(_NAME, self.pieces)

    def render(self) -> str:
        return joined(self.pieces)

    def quoted(self, entry: str) -> tuple[str, str]:
        index = self._index(entry)
        over = (n for n in self._headings_over(index) if self._narrows(self.pieces[n]) or self._is_generated(n))
        return " / ".join(self.pieces[n].text for n in over), plain(self.pieces[index].raw).strip()

    def add(self, entry: str) -> None:
        if entry not in self:
            self._insert(self._room_for_notes(), self._with_text(Piece(Part.ENTRY, "", tail=self._newline), entry))

    def replace(self, entry: str, new: str) -> None:
        """The entry keeps its bullet and its comments."""
        index = self._index(entry)
        if entry in self.spots:
            new = new.removesuffix(entry.removeprefix(self.spots[entry].text))
        if new != entry and new in self and self._scope(self._index(new)) in ("", self._scope(index)):
            self.remove(entry)
        else:
            self.pieces[index] = self._with_text(self.pieces[index], new)

    def remove(self, entry: str) -> None:
        if entry not in self:
            return
        over = self._headings_over(index := self._index(entry))
        self._cut(index, index + 1)
        if not any(map(self._is_generated, over)):
            return
        for n in reversed(over):
            end = self._end_of(n)
            ours = any(map(self._is_generated, (above for above in over if above <= n)))
            if not ours or any(piece.part is not Part.BLANK for piece in self.pieces[n + 1 : end]):
                break
            self._cut(n, end)

    def repair(self) -> None:
        """There is nothing to repair, since any Markdown is read as it stands."""

    def setting(self, entry: str) -> str:
        """The entry with its comments and the headings over it, as a file of its own."""
        indexes = (*self._headings_over(index := self._index(entry)), index)
        return self._newline.join(self._with_newline(self.pieces[n]).raw for n in indexes)

    def restore(self, entry: str, setting: str) -> None:
        earlier = MarkdownFile(setting, self._dialect)
        if earlier.entries and entry not in self:
            self.put_back(earlier.entries[-1], earlier, entry)
        else:
            self.add(entry)

    def put_back(self, entry: str, earlier: "MarkdownFile", name: str = "") -> None:
        """Bring an entry back from an earlier version of the file, with its comments and under its headings."""
        index = earlier._index(entry)
        over, scope = earlier._headings_over(index), earlier._scope(index)
        beside = (piece.name for piece in reversed(earlier.pieces[max(over, default=-1) + 1 : index]))
        above = next((text for text in beside if text in self and self._scope(self._index(text)) == scope), None)
        at = self._index(above) + 1 if above else self._start_under([earlier.pieces[n] for n in over])
        self._insert(at, replace(earlier.pieces[index], name=name or entry))

    def _start_under(self, headings: Sequence[Piece]) -> int:
        """Find where the text under these headings starts. A heading that is gone is made again, under its parent."""
        start, end = sum(piece.part is Part.FRONTMATTER for piece in self.pieces), len(self.pieces)
        for heading in headings:
            same = (n for n in range(start, end) if self.pieces[n].level and self.pieces[n].text == heading.text)
            if (found := next(same, None)) is None and heading.level == 1 and not self._narrows(heading, headings):
                continue  # the file has another title now
            found = self._insert(end, heading) if found is None else found
            start, end = found + 1, self._end_of(found)
        return start + any(piece.part is Part.BLANK for piece in self.pieces[start : start + 1] if start + 1 < end)

    def _name_entries(self) -> Iterator[tuple[str, Spot]]:
        """Give each entry's piece a name of its own, and yield that name with the entry's spot."""
        placed, line, over = [], 1, list[int]()
        for index, piece in enumerate(self.pieces):
            if piece.part is Part.HEADING:
                over = [*(n for n in over if self.pieces[n].level < piece.level), index]
            elif piece.part is Part.ENTRY:
                first = line + len(LINE.findall(piece.lead))
                spot = Spot(first, first + plain(piece.body).count("\n"), self._scope_under(over))
                placed.append((index, piece.text, spot, any(map(self._is_generated, over))))
            line += plain(piece.raw).count("\n")
        scopes = Counter(text for text, _ in {(text, spot.scope) for _, text, spot, _ in placed})
        taken, copies = {text for _, text, _, _ in placed}, Counter[str]()
        for index, text, spot, generated in placed:
            name = original = f"{text} (under {spot.scope})" if spot.scope and scopes[text] > 1 else text
            copies[original] += 1
            while (name != text or copies[original] > 1) and name in taken:
                name = f"{original} (copy {copies[original]})"
                copies[original] += name in taken
            taken.add(name)
            self.pieces[index] = piece = replace(self.pieces[index], name=name)
            kind, reason = self._dialect.settles(piece, generated) or (None, "")
            repeats = original if name != original else ""
            yield name, replace(spot, text=text, kind=kind, reason=reason, repeats=repeats)

    def _index(self, entry: str) -> int:
        return indexOf(map(_NAME, self.pieces), entry)

    def _headings_over(self, index: int) -> list[int]:
        """The headings that a piece stands under, the outermost first."""
        found: list[int] = []
        for n in reversed(list(compress(range(index), map(attrgetter("level"), self.pieces)))):
            if not found or self.pieces[n].level < self.pieces[found[0]].level:
                found.insert(0, n)
        return found

    def _end_of(self, heading: int) -> int:
        later = range(heading + 1, len(self.pieces))
        return next((n for n in later if 0 < self.pieces[n].level <= self.pieces[heading].level), len(self.pieces))

    def _scope(self, index: int) -> str:
        return self._scope_under(self._headings_over(index))

    def _scope_under(self, over: Sequence[int]) -> str:
        narrowing = (n for n in over if self._narrows(self.pieces[n]) and not self._is_generated(n))
        return " / ".join(self.pieces[n].text for n in narrowing)

    def _narrows(self, heading: Piece, among: Sequence[Piece] = ()) -> bool:
        """Whether a heading limits the meaning of the entries under it. The file's title does not."""
        title = _title_of(among) if among else self._title
        return not (title and (heading.level, heading.body) == (1, title.body)) and not _GENERAL.fullmatch(heading.text)

    def _is_generated(self, heading: int) -> bool:
        return bool(self._dialect.generated and self._dialect.generated.fullmatch(self.pieces[heading].text))

    def _room_for_notes(self) -> int:
        """Find the place for a new entry: last under "Notes", or under a lone title. Adds "Notes" if need be."""
        headings = [n for n, piece in enumerate(self.pieces) if piece.level]
        own = [n for n in headings if not any(map(self._is_generated, (*self._headings_over(n), n)))]
        sections = [n for n in own if self.pieces[n].level > 1 or self._narrows(self.pieces[n])]
        notes = [n for n in sections if self.pieces[n].text.casefold() == _NOTES.casefold() and not self._scope(n)]
        start = max(notes or own, default=-1)
        end = next((n for n in headings if n > start), len(self.pieces))
        while end and self.pieces[end - 1].part is Part.BLANK:
            end -= 1
        if notes or not sections:
            return end
        level = min(*(self.pieces[n].level for n in sections), 2)
        return self._insert(end, Piece(Part.HEADING, f"{'#' * level} {_NOTES}{self._newline}", level=level)) + 1

    def _with_text(self, piece: Piece, text: str) -> Piece:
        """Give a piece this text. Under a bullet, none of its lines can become a heading or an entry of its own."""
        parsed = [(found.part, found.text) for found in pieces_of(text, None, None)]
        bullet = piece.bullet
        if not bullet and not (piece.body and parsed == [(Part.ENTRY, text)]):
            bullet = next((item.bullet for item in self.pieces if item.bullet.strip() in ("-", "*", "+")), "- ")
        body = re.sub(r"\n(?=.)", "\n" + " " * len(bullet), text).replace("\n", self._newline)
        return replace(piece, bullet=bullet, body=body, name=text)

    def _insert(self, at: int, piece: Piece) -> int:
        """Insert a piece, with a blank line wherever it would run into its neighbour. Returns its index."""
        blank, piece = Piece(Part.BLANK, self._newline), self._with_newline(piece)
        gap_before = [blank] if at and _needs_gap(self.pieces[at - 1], piece) else []
        gap_after = [blank] if at < len(self.pieces) and _needs_gap(piece, self.pieces[at]) else []
        if at:
            self.pieces[at - 1] = self._with_newline(self.pieces[at - 1])
        self.pieces[at:at] = [*gap_before, piece, *gap_after]
        return at + len(gap_before)

    def _with_newline(self, piece: Piece) -> Piece:
        return piece if piece.raw.endswith(("\r", "\n", BOM)) else replace(piece, tail=piece.tail + self._newline)

    def _cut(self, start: int, end: int) -> None:
        """Delete these pieces, and one of the two blank lines around them."""
        del self.pieces[start:end]
        before, after = (self.pieces[n] if 0 <= n < len(self.pieces) else None for n in (start - 1, start))
        if after and after.part is Part.BLANK and (not before or before.part is Part.BLANK):
            del self.pieces[start]
        elif before and before.part is Part.BLANK and not after:
            del self.pieces[start - 1]
        elif before and after and before.part is Part.ENTRY and after.part is not Part.BLANK:
            runs_on = not after.bullet and not after.raw.startswith(("#", "<!--"))
            self.pieces[start:start] = [Piece(Part.BLANK, self._newline)] if runs_on else []


def _needs_gap(above: Piece, below: Piece) -> bool:
    return Part.BLANK not in (above.part, below.part) and above.raw != BOM and not (above.bullet and below.bullet)


def _title_of(pieces: Sequence[Piece]) -> Piece | None:
    headings = [piece for piece in pieces if piece.level]
    return headings[0] if [n for n, piece in enumerate(headings) if piece.level == 1] == [0] else None
