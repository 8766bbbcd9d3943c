"""Split the text of a SKILL.md into a short one and the reference files that it routes to."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, count
from urllib.parse import unquote

from msgspec import Struct

from trimtab.core.domain.errors import Refused
from trimtab.core.domain.skills import LONG_SKILL_CHARS, SKILL_FILE, SUPPORT
from trimtab.core.safety.secrets import mask
from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.skills.links import DEFINITION, Edit, Form, Link, anchors, edited, find_links, lines_of
from trimtab.core.splits.choice import choose_kept, group_moved, need_of
from trimtab.core.splits.pieces import Body, Heading, Piece
from trimtab.core.text.files import BOM, styled_like
from trimtab.core.text.words import CJK, WORD, fold

FOLDER = "references"
_FULLNESS = 0.8  # of the limit, so that the agent's next patch does not pass it again
_RESERVED = ("skill", "agents", "claude")  # where a disk ignores case, a host gives these names a meaning
_NOTE = f"Moved here from {SKILL_FILE}. Paths in code and prose are relative to the skill's folder."
_NAME_CHARS = 40
_CONTENTS_CHARS = 400


class Split(Struct, frozen=True):
    """`text` is the new SKILL.md, and `files` has the text of each new file by its path in the skill.

    `anchors` leads from each `#fragment` of the old SKILL.md to the file and the fragment that its heading has now.
    """

    text: str
    files: dict[str, str] = {}
    anchors: dict[str, tuple[str, str]] = {}


def split_text(text: str, taken_paths: Iterable[str], limit: int = LONG_SKILL_CHARS) -> Split:
    """`taken_paths` are the skill's files. A text that is under the limit comes back as it is, with no files.

    Raises Refused if the text cannot be brought under the limit.
    """
    if len(text) < limit:
        return Split(text)
    splitter = _Splitter(text, taken_paths)
    pieces = splitter.body.pieces(limit // 4)
    needs = {piece: need_of(piece, "".join(splitter.body.lines[piece.start : piece.end])) for piece in pieces}
    target = int(limit * _FULLNESS)
    for file_chars in (limit, limit * 4, limit * 32):  # larger files take fewer pointers
        room = target
        while True:
            runs = group_moved(pieces, choose_kept(needs, room), file_chars)
            split = splitter.split([run for run in runs if sum(piece.chars for piece in run) > limit // 50])
            if len(split.text) <= target or room == 0:
                break
            room = max(room - max((len(split.text) - target) // 2, limit // 50, 1), 0)
        if len(split.text) < limit:
            return split
    raise Refused(f"its frontmatter and the pointers to its sections would not fit in {limit:,} characters.")


class _Splitter:
    def __init__(self, text: str, taken_paths: Iterable[str]) -> None:
        parsed, lines = parse_skill(text), lines_of(text.removeprefix(BOM))
        head_lines = (parsed.opening + parsed.header + parsed.closing).count("\n")
        self._head = (BOM if text.startswith(BOM) else "") + "".join(lines[:head_lines])
        self._newline = styled_like(text.removeprefix(BOM), "\n")
        self.body = Body(lines[head_lines:])
        self._links = [link for link in find_links(self.body.lines) if link.form is not Form.MENTION]
        self._definitions = {
            match["label"].casefold(): number
            for number, line in reversed(list(enumerate(self.body.lines)))
            if (match := DEFINITION.match(line))
        }
        taken = [path.casefold() for path in taken_paths]
        self._top_names = {path.partition("/")[0] for path in (*taken, *SUPPORT, SKILL_FILE.casefold(), ".", "..")}
        # A name that the text uses is taken too, or a dead link would come to lead to the wrong file.
        named = re.findall(rf"{FOLDER}/[\w.-]+\.md", text.casefold())
        self._taken = {*taken, *named, *(f"{FOLDER}/{name}.md" for name in _RESERVED)}

    def split(self, runs: Sequence[Sequence[Piece]]) -> Split:
        moved = self._named(runs)
        places = self._places(moved)
        files = {path: self._reference(path, run, places) for path, run in moved.items()}
        lines = self._relinked(SKILL_FILE, places, 0, len(self.body.lines))
        position, kept, pointers = 0, [], []
        for path, run in moved.items():
            heading = run[0].heading
            kept.append("".join(lines[position : heading.end if heading else run[0].start]))
            pointers.append(self._pointer(path, run))
            position = run[-1].end
        kept.append("".join(lines[position:]))
        if pointers:
            pointers[0] += self._missing_definitions("".join(kept), lines)
        body = "".join(stays + self._gap(stays) + pointer for stays, pointer in zip(kept[:-1], pointers, strict=True))
        return Split(self._head + body + kept[-1], files, places)

    def _named(self, runs: Sequence[Sequence[Piece]]) -> dict[str, Sequence[Piece]]:
        moved: dict[str, Sequence[Piece]] = {}
        for run in runs:
            shared = [heading for heading in run[0].trail if heading in run[-1].trail] or run[0].trail
            stem = (_file_stem(shared[-1]) if shared else "") or "details"
            names = (f"{FOLDER}/{stem}{f'-{number}' if number > 1 else ''}.md" for number in count(1))
            moved[next(name for name in names if name not in self._taken and name not in moved)] = run
        return moved

    def _places(self, moved: dict[str, Sequence[Piece]]) -> dict[str, tuple[str, str]]:
        """The heading that a file opens with is in SKILL.md too, above the pointer, so links to it stay there."""
        headings = self.body.headings
        by_file = {path: self._headings_in(run) for path, run in moved.items()}
        left = {heading for inner in by_file.values() for heading in inner} - {run[0].heading for run in moved.values()}
        by_file[SKILL_FILE] = [heading for heading in headings if heading not in left]
        now = {
            heading: (path, fragment)
            for path, inner in by_file.items()
            for heading, fragment in zip(inner, anchors(heading.title for heading in inner), strict=True)
        }
        return dict(zip(anchors(heading.title for heading in headings), map(now.__getitem__, headings), strict=True))

    def _headings_in(self, run: Sequence[Piece]) -> list[Heading]:
        return [heading for heading in self.body.headings if run[0].start <= heading.start < run[-1].end]

    def _relinked(self, file: str, places: dict[str, tuple[str, str]], start: int, end: int) -> list[str]:
        """The body's lines, with the links from `start` up to `end` and all definitions as this file needs them."""
        links = (link for link in self._links if start <= link.line < end or link.form is Form.DEFINITION)
        return edited(self.body.lines, (Edit(link, self._target(link, file, places)) for link in links))

    def _target(self, link: Link, file: str, places: dict[str, tuple[str, str]]) -> str:
        if posixpath.normpath(link.path or SKILL_FILE) == SKILL_FILE:
            path, fragment = places.get(unquote(link.fragment).lower(), (SKILL_FILE, link.fragment))
            if path == file and fragment:
                return link.target if file == SKILL_FILE and fragment == unquote(link.fragment).lower() else fragment
            return (path if file == SKILL_FILE else _from_folder(path)) + fragment
        is_a_file = unquote(link.path).partition("/")[0].casefold() in self._top_names  # unlike `handlers[0](event)`
        return _from_folder(link.target) if is_a_file and file != SKILL_FILE else link.target

    def _reference(self, path: str, run: Sequence[Piece], places: dict[str, tuple[str, str]]) -> str:
        lines, first = self._relinked(path, places, run[0].start, run[-1].end), run[0]
        text = "".join(lines[first.start : run[-1].end])
        above = (f"{'#' * h.level} {_words(h)} (continued)" for h in first.trail if h is not first.heading)
        opening = "".join(paragraph + self._newline * 2 for paragraph in (_NOTE, *above))
        return opening + self._missing_definitions(text, lines) + text

    def _pointer(self, path: str, run: Sequence[Piece]) -> str:
        inner = [heading for heading in self._headings_in(run) if heading is not run[0].heading]
        opening = {piece.heading for piece in run}
        top = min((heading.level for heading in inner), default=0)
        titles = [_words(heading) for heading in inner if heading.level == top or heading in opening]
        shown = max(sum(chars <= _CONTENTS_CHARS for chars in accumulate(len(title) + 2 for title in titles)), 1)
        more = f"; and {len(titles) - shown} more" if titles[shown:] else ""
        pointer = f"Read `{path}` for {'this section' if run[0].heading else 'what follows here'}"
        pointer += f", and for: {'; '.join(titles[:shown])}{more}." if titles else "."
        text = "".join(self.body.lines[run[0].start : run[-1].end])
        for name in dict.fromkeys(re.findall(r"\$\{((?:HERMES|CLAUDE)_SKILL_DIR)\}", text)):
            pointer += f" In it, {name} stands for `${{{name}}}`."  # which the host fills in only here
        return pointer + self._newline * 2

    def _missing_definitions(self, text: str, lines: Sequence[str]) -> str:
        """A link such as `[words][label]` works only in a file that defines the label."""
        folded = text.casefold()
        used = (number for label, number in self._definitions.items() if f"[{label}]" in folded)
        missing = [lines[number].strip() for number in sorted(used) if lines[number].strip() not in text]
        return "".join(line + self._newline for line in (*missing, "")) if missing else ""

    def _gap(self, text: str) -> str:
        """What makes the next line a paragraph of its own."""
        return self._newline if text and lines_of(text)[-1].strip() else ""


def _from_folder(target: str) -> str:
    """A target that is relative to the skill, as a reference file must spell it."""
    target = target.removeprefix("./")
    return target.removeprefix(f"{FOLDER}/") or "./" if target.startswith(f"{FOLDER}/") else f"../{target}"


def _file_stem(heading: Heading) -> str:
    words = [word[:20] for word in re.findall(rf"(?:[{CJK}]|{WORD})+", fold(mask(_words(heading))))]
    while len("-".join(words)) > _NAME_CHARS:
        words.pop()
    return "-".join(words)


def _words(heading: Heading) -> str:
    """The title without its links, which would not work from another file."""
    return re.sub(r"\[([^\[\]]*)\]\([^()]*\)", r"\1", heading.title)
