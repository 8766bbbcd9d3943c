"""Carry each member's files into the umbrella, with the paths in them leading where they did."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence

from trimtab.core.domain.intents import CopiedFile, LinkedFile, SkillFile, TextFile
from trimtab.core.domain.skills import SKILL_FILE, Skill
from trimtab.core.safety.scanner import added_findings
from trimtab.core.skills.package import Package, SupportFile
from trimtab.core.skills.redirects import Redirects
from trimtab.core.skills.umbrella import place_in_umbrella

# A path that stays inside the member needs no change, unless it is a link to the file that gets another name.
_RELATIVE = rf"(?<![\w./-])(?:\.\./)+[\w./-]*[\w-]|(?<=\]\()(?:\./)?{re.escape(SKILL_FILE)}(?=[)#])"


class MemberFiles:
    """`guides` has where each member's SKILL.md goes in the umbrella."""

    def __init__(
        self, umbrella: Skill, members: Sequence[Skill], guides: Mapping[str, str], redirects: Redirects
    ) -> None:
        self._umbrella, self._members, self._guides, self._redirects = umbrella, members, guides, redirects

    def of(self, package: Package) -> Iterator[SkillFile]:
        """Scripts are never edited."""
        skill = package.skill
        mode = (skill.folder / SKILL_FILE).stat().st_mode & 0o777
        for file in (*package.files, SupportFile(SKILL_FILE, package.text.encode(), mode)):
            place, text = place_in_umbrella(self._guides[skill.path], file.path), file.text
            folder = os.path.dirname(f"{skill.key}/{file.path}")
            if file.link:
                yield LinkedFile(place, self._followed(os.fsdecode(file.data), folder))
            elif text and file.path.endswith(".md") and (relinked := self._relinked(text, folder, skill)) != text:
                yield TextFile(place, relinked, file.mode)
            else:
                yield CopiedFile(place, skill.path, file.path)

    def _relinked(self, text: str, folder: str, skill: Skill) -> str:
        """A line stays as it is if the scanner would take it for a new one. The router covers its old path."""

        def relative(match: re.Match[str]) -> str:
            bases = (base for base in (folder, skill.key) if os.path.lexists(os.path.join(base, match[0])))
            return self._followed(match[0], base) if (base := next(bases, None)) else match[0]

        relinked = self._redirects.in_paths(re.sub(_RELATIVE, relative, text)).text
        if relinked == text:
            return text
        flagged = {finding.line for finding in added_findings(text, relinked, "")}
        pairs = enumerate(zip(text.split("\n"), relinked.split("\n"), strict=True), 1)
        mixed = "\n".join(old if number in flagged else new for number, (old, new) in pairs)
        return text if flagged and added_findings(text, mixed, "") else mixed

    def _followed(self, target: str, base: str) -> str:
        """A path that starts at the folder `base`, as it must read once both ends have moved."""
        if os.path.isabs(target):
            return self._moved(target)
        followed = os.path.relpath(self._moved(os.path.join(base, target)), self._moved(base))
        return target if followed == os.path.normpath(target) else followed

    def _moved(self, path: str) -> str:
        whole = os.path.normpath(path)
        for member in self._members:
            if f"{whole}/".startswith(f"{member.key}/"):
                inside = whole[len(member.key) + 1 :]
                return f"{self._umbrella.key}/{place_in_umbrella(self._guides[member.path], inside)}"
        return path
