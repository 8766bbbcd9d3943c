"""Merge skills into a survivor so that nothing is lost. A pure function of their packages."""

import posixpath
from collections.abc import Callable, Sequence
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.domain.intents import CopiedFile, LinkedFile, MergeSkills, SkillFile, SkillRef, TextFile
from trimtab.core.domain.skills import LONG_SKILL_CHARS, MAX_SKILL_CHARS, SKILL_FILE
from trimtab.core.merges.clashes import Clash, find_clashes
from trimtab.core.merges.fact_ledger import Wording
from trimtab.core.merges.frontmatter import header_notes, merged_header
from trimtab.core.merges.line_ledger import Fate, LedgerLine, MergeSource, build_ledger
from trimtab.core.merges.recency import is_newer
from trimtab.core.merges.sections import (
    inline,
    only_units,
    other_titles,
    sections_text,
    unique_sections,
    with_fence_closed,
)
from trimtab.core.merges.support_files import FilePlacement, Relinker, label_of
from trimtab.core.merges.warnings import warnings_in
from trimtab.core.skills.description import described, one_line
from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.skills.outline import Section, Unit, line_key, outline
from trimtab.core.skills.package import Package
from trimtab.core.splits.text import split_text
from trimtab.core.text.files import plain, styled_like
from trimtab.core.text.words import terms, weight

INLINE_LIMIT = 1000  # more unique text than this would weigh on every use of the survivor
_TOPICS = 10


class Layout(StrEnum):
    """Where the text that only an absorbed skill has goes."""

    AUTO = "auto"
    INLINE = "inline"
    REFERENCE = "reference"


class MergeChoices(Struct, frozen=True):
    layout: Layout = Layout.AUTO
    description: str | None = None  # in place of the survivor's
    text: str | None = None  # the whole SKILL.md, as the operator or a model wrote it
    reworded: bool = False  # that text is judged by its facts, and what it leaves out goes to a reference file


class Merge(Struct, frozen=True):
    intent: MergeSkills
    text: str  # the merged SKILL.md
    ledger: tuple[LedgerLine, ...]
    layouts: dict[str, Layout]  # by the absorbed skill's path
    notes: tuple[str, ...]
    clashes: tuple[Clash, ...]
    sources: tuple[str, ...]  # each skill's body, with its paths as they are in the survivor


def plan_merge(
    survivor: Package,
    absorbed: Sequence[Package],
    index_view: Callable[[str], str],
    choices: MergeChoices,
    elsewhere: Sequence[str] = (),
) -> Merge:
    """What is `elsewhere` need not be added."""
    merger = _Merger(survivor, Layout.INLINE if choices.reworded else choices.layout, elsewhere)
    for package in absorbed:
        merger.absorb(package)
    others = [parse_skill(package.text) for package in absorbed]
    merged = replace(merged_header(parse_skill(survivor.text), others), body=merger.body)
    if choices.text is not None:
        merged = parse_skill(choices.text)
    if choices.description and not merged.fault:
        merged = described(merged, one_line(choices.description))
    if choices.reworded:
        merged = replace(merged, body=merger.keep_left_out(merged.body))
    texts = {path: plain(text) for path, text in merger.references.items()} | {SKILL_FILE: merged.joined()}
    otherwise = Fate.REWORDED if choices.reworded else Fate.LOST
    ledger = build_ledger(merger.sources[0], merger.sources[1:], texts, otherwise)
    if choices.text is None and len(texts[SKILL_FILE]) > MAX_SKILL_CHARS:
        split = split_text(texts.pop(SKILL_FILE), [*texts, *merger.present])
        texts |= split.files | {SKILL_FILE: split.text}
        merger.notes.append(f"It would be over {MAX_SKILL_CHARS:,} characters, so it is split into reference files.")
    texts[SKILL_FILE] = styled_like(survivor.text, texts[SKILL_FILE])
    intent = MergeSkills(
        survivor=SkillRef(survivor.skill.path, survivor.digest),
        absorbed=tuple(
            SkillRef(package.skill.path, package.digest, package.skill.last_activity) for package in absorbed
        ),
        # SKILL.md comes last, so that it never links to a file that is not there yet.
        files=(*merger.support, *(TextFile(path, text) for path, text in texts.items())),
        lost_lines=tuple(dict.fromkeys(line.text for line in ledger if line.fate is Fate.LOST)),
        renamed=merger.renamed,
        rewritten=choices.reworded,
    )
    pairs = zip(absorbed, others, strict=True)
    notes = (
        *merger.notes,
        *(note for p, text in pairs for note in header_notes(p.skill.name, text, merged, index_view)),
    )
    bodies = tuple(body for _, body in merger.bodies)
    return Merge(intent, texts[SKILL_FILE], tuple(ledger), merger.layouts, notes, tuple(merger.clashes), bodies)


class _Merger:
    def __init__(self, survivor: Package, layout: Layout, elsewhere: Sequence[str]) -> None:
        self._survivor, self._path = survivor, survivor.skill.path
        self._layout = layout
        self._placement = FilePlacement(survivor.files)
        self.present = {file.path for file in survivor.files}
        self.body = parse_skill(survivor.text).body
        self._known = [section for text in (self.body, *elsewhere) for section in outline(text)]
        self.renamed: dict[str, dict[str, str]] = {}
        self.references: dict[str, str] = {}
        self.support: list[SkillFile] = []
        self.sources = [MergeSource(self._path, plain(survivor.text))]
        self.bodies = [(_spelled(survivor), self.body)]
        self.layouts: dict[str, Layout] = {}
        self.notes: list[str] = []
        self.clashes: list[Clash] = []

    def absorb(self, package: Package) -> None:
        placed = self._placement.place(package)
        relinker = Relinker(package.skill.path, self._path, placed)
        self._carry_files(package, placed, relinker)
        if relinker.renamed:
            self.renamed[package.skill.path] = relinker.renamed
        original, name = plain(package.text), _spelled(package)
        relinked = relinker.markdown(original, SKILL_FILE, SKILL_FILE)
        body = parse_skill(relinked).body
        sections = unique_sections(body, self._known)
        self._known += outline(body)
        self.bodies.append((name, body))
        self.clashes += (clashes := find_clashes(self._survivor, package))
        text, newer = sections_text(sections), is_newer(package.skill, self._survivor.skill)
        small = weight(text) <= INLINE_LIMIT and len(self.body) + 3 * INLINE_LIMIT < MAX_SKILL_CHARS
        fits = small or (newer and len(self.body) + len(text) < LONG_SKILL_CHARS)
        is_inline = not text or self._layout is Layout.INLINE or (self._layout is Layout.AUTO and fits)
        self.layouts[package.skill.path] = Layout.INLINE if is_inline else Layout.REFERENCE
        variants, titles = [relinked], other_titles(body, sections, self.body)
        about = one_line(parse_skill(original).description)
        precedence = _precedence(name, newer) if clashes and clashes[0].newer else ""
        if is_inline:
            about = (
                ""
                if set(terms(about)) <= set(terms(f"{self._survivor.skill.description} {self.body} {text}"))
                else about
            )
            self.body, rest = inline(_ready_to_append(self.body), sections, name)
            self._append(name, about, precedence, titles, sections_text(rest, top=3))
        else:
            path = self._placement.claim(f"references/{label_of(package)}.md", "merged")
            variants.append(self._rebased(relinked, path))
            self._write_reference(path, f"From `{name}`", f"What `{name}` had beyond [SKILL.md](../SKILL.md).", text)
            topics = ", ".join(
                [*dict.fromkeys(section.title for section in outline(text) if section.level == 2)][:_TOPICS]
            )
            link = f"Read [{path}]({path}){f' for: {topics}' if topics else ''}."
            contested = {clash.absorbed_says for clash in clashes if newer}

            def must_stay(unit: Unit, section: Section) -> bool:
                return bool(warnings_in(unit, section)) or not contested.isdisjoint(map(line_key, unit.lines))

            self._append(name, about, link, precedence, titles, sections_text(only_units(sections, must_stay), top=3))
        self.sources.append(MergeSource(package.skill.path, original, tuple(variants)))

    def keep_left_out(self, body: str) -> str:
        """Put what a reworded body does not say in a reference file, and return the body with a link to that."""
        wording, known, parts = Wording(body), list[Section](), []
        for name, source in self.bodies:
            left = only_units(unique_sections(source, known), lambda unit, section: not wording.says(unit, section))
            parts += [f"## From `{name}`", sections_text(left, top=3)] if left else []
            known += outline(source)
        if not parts:
            return body
        path = self._placement.claim("references/more-detail.md", "merged")
        intro = "Details and other ways of doing this. Where they differ from [SKILL.md](../SKILL.md), follow that."
        self._write_reference(path, "More detail", intro, "\n\n".join(parts))
        link = f"If this does not cover your case, read [{path}]({path})."
        return body if f"({path})" in body else f"{_ready_to_append(body)}\n{link}\n"

    def _write_reference(self, path: str, title: str, intro: str, text: str) -> None:
        intro += " Paths in commands start at the skill's folder."
        self.references[path] = f"# {title}\n\n{intro}\n\n{self._rebased(text, path)}\n"

    def _rebased(self, text: str, path: str) -> str:
        return Relinker(self._path, self._path, {file: file for file in self.present}).markdown(text, SKILL_FILE, path)

    def _append(self, name: str, *paragraphs: str) -> None:
        if text := "\n\n".join(filter(None, paragraphs)):
            self.body = f"{_ready_to_append(self.body)}\n## From `{name}`\n\n{text}\n"

    def _carry_files(self, package: Package, placed: dict[str, str], relinker: Relinker) -> None:
        name = package.skill.name
        if package.generated:
            self.notes.append(f"{name}'s {', '.join(package.generated)} will be only in the archive.")
        for file in package.files:
            path, text = placed[file.path], file.text
            if path in self.present:
                if text and any(posixpath.basename(old) in text for old in relinker.renamed):
                    self.notes.append(
                        f"Check {path}: both skills have it, but it names a file of which each has its own."
                    )
                continue
            self.present.add(path)
            if path != file.path:
                taken = file.path in self.present
                why = "because the name is taken" if taken else "to stay beside the files it goes with"
                self.notes.append(
                    f"{name}'s {file.path} becomes {path}, {why}. Its text follows, even where it means another file."
                )
            if file.link:
                self.support.append(LinkedFile(path, relinker.symlink(file)))
            elif text and path.endswith(".md") and (moved := relinker.markdown(text, file.path, path)) != text:
                self.support.append(TextFile(path, moved, file.mode))
            else:
                self.support.append(CopiedFile(path, package.skill.path, file.path))
                if text and relinker.mentions(text) != text:
                    self.notes.append(
                        f"Check {path}: it is copied unchanged, but names a path that this merge changes."
                    )


def _ready_to_append(body: str) -> str:
    text = with_fence_closed(body)
    return text if text.endswith("\n") else f"{text}\n"


def _spelled(package: Package) -> str:
    """Its name, to go between backticks."""
    return one_line(package.skill.name.replace("`", ""))


def _precedence(name: str, newer: bool) -> str:
    follow = f"follow the text from `{name}`" if newer else "follow the rest"
    return f"Where the text from `{name}` disagrees with the rest of this skill, {follow}, which is newer."
