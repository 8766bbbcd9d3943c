"""Merge skills into a survivor so that nothing is lost. A pure function of their packages."""

import posixpath
from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.domain.intents import CopiedFile, LinkedFile, MergeSkills, SkillFile, SkillRef, TextFile
from trimtab.core.domain.skills import MAX_SKILL_CHARS, SKILL_FILE
from trimtab.core.merges.frontmatter import merged_header
from trimtab.core.merges.line_ledger import Fate, LedgerLine, MergeSource, build_ledger
from trimtab.core.merges.sections import inline, other_titles, sections_text, unique_sections, with_fence_closed
from trimtab.core.merges.support_files import FilePlacement, Relinker, label_of
from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.skills.outline import outline
from trimtab.core.skills.package import Package
from trimtab.core.text.files import plain, styled_like
from trimtab.core.text.words import weight

INLINE_LIMIT = 1000  # more unique text than this would weigh on every use of the survivor


class Layout(StrEnum):
    """Where the text that only an absorbed skill has goes."""

    AUTO = "auto"
    INLINE = "inline"
    REFERENCE = "reference"


class Merge(Struct, frozen=True):
    intent: MergeSkills
    text: str  # the merged SKILL.md
    ledger: tuple[LedgerLine, ...]
    layouts: dict[str, Layout]  # by the absorbed skill's path
    notes: tuple[str, ...]


def plan_merge(
    survivor: Package,
    absorbed: Sequence[Package],
    index_view: Callable[[str], str],
    layout: Layout = Layout.AUTO,
    edits: Mapping[str, str] | None = None,
    elsewhere: Sequence[str] = (),
) -> Merge:
    """`edits` replaces result files with the operator's own text. What is `elsewhere` need not be added."""
    merger = _Merger(survivor, layout, elsewhere)
    for package in absorbed:
        merger.absorb(package)
    others = [(package.skill.name, parse_skill(package.text)) for package in absorbed]
    header = merged_header(parse_skill(survivor.text), others, index_view)
    texts = merger.references | {SKILL_FILE: replace(header, body=merger.body).joined()}
    texts = {path: plain((edits or {}).get(path, text)) for path, text in texts.items()}
    ledger = build_ledger(MergeSource(survivor.skill.path, plain(survivor.text)), merger.sources, texts)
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
    )
    return Merge(intent, texts[SKILL_FILE], tuple(ledger), merger.layouts, tuple(merger.notes))


class _Merger:
    def __init__(self, survivor: Package, layout: Layout, elsewhere: Sequence[str]) -> None:
        self._path = survivor.skill.path
        self._layout = layout
        self._placement = FilePlacement(survivor.files)
        self._present = {file.path for file in survivor.files}
        self.body = parse_skill(survivor.text).body
        self._known = [section for text in (self.body, *elsewhere) for section in outline(text)]
        self.renamed: dict[str, dict[str, str]] = {}
        self.references: dict[str, str] = {}
        self.support: list[SkillFile] = []
        self.sources: list[MergeSource] = []
        self.layouts: dict[str, Layout] = {}
        self.notes: list[str] = []

    def absorb(self, package: Package) -> None:
        placed = self._placement.place(package)
        relinker = Relinker(package.skill.path, self._path, placed)
        self._carry_files(package, placed, relinker)
        if relinker.renamed:
            self.renamed[package.skill.path] = relinker.renamed
        original = plain(package.text)
        relinked = relinker.markdown(original, SKILL_FILE, SKILL_FILE)
        body = parse_skill(relinked).body
        sections = unique_sections(body, self._known)
        self._known += outline(body)
        text = sections_text(sections)
        small = weight(text) <= INLINE_LIMIT and len(self.body) + 3 * INLINE_LIMIT < MAX_SKILL_CHARS
        is_inline = not text or self._layout is Layout.INLINE or (self._layout is Layout.AUTO and small)
        self.layouts[package.skill.path] = Layout.INLINE if is_inline else Layout.REFERENCE
        name = " ".join(package.skill.name.replace("`", "").split())
        variants, titles = [relinked], other_titles(body, sections, self.body)
        if is_inline:
            self.body, rest = inline(_ready_to_append(self.body), sections, name)
            self._append(name, titles, sections_text(rest, top=3))
        else:
            path = self._placement.claim(f"references/{label_of(package)}.md", "merged")
            rebase = Relinker(self._path, self._path, {file: file for file in self._present})
            variants.append(rebase.markdown(relinked, SKILL_FILE, path))
            intro = (
                f"# From `{name}`\n\nWhat `{name}` had beyond [SKILL.md](../SKILL.md). "
                "Paths in commands start at the skill's folder."
            )
            self.references[path] = f"{intro}\n\n{rebase.markdown(text, SKILL_FILE, path)}\n"
            topics = ", ".join(dict.fromkeys(section.title for section in outline(text) if section.level == 2))
            about = " ".join(parse_skill(original).description.split())
            self._append(name, about, f"Read [{path}]({path}){f' for: {topics[:200]}' if topics else ''}.", titles)
        self.sources.append(MergeSource(package.skill.path, original, tuple(variants)))

    def _append(self, name: str, *paragraphs: str) -> None:
        if text := "\n\n".join(filter(None, paragraphs)):
            self.body = f"{_ready_to_append(self.body)}\n## From `{name}`\n\n{text}\n"

    def _carry_files(self, package: Package, placed: dict[str, str], relinker: Relinker) -> None:
        name = package.skill.name
        if package.generated:
            self.notes.append(f"{name}'s {', '.join(package.generated)} will be only in the archive.")
        for file in package.files:
            path, text = placed[file.path], file.text
            if path in self._present:
                if text and any(posixpath.basename(old) in text for old in relinker.renamed):
                    self.notes.append(
                        f"Check {path}: both skills have it, but it names a file of which each has its own."
                    )
                continue
            self._present.add(path)
            if path != file.path:
                taken = file.path in self._present
                why = "because the name is taken" if taken else "to stay beside the files it goes with"
                self.notes.append(f"{name}'s {file.path} becomes {path}, {why}.")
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
