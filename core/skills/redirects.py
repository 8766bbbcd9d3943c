"""Find where a text points at skills that are leaving, and point it at their heirs."""

import posixpath
import re
from collections.abc import Mapping, Sequence

from msgspec import Struct

from trimtab.core.domain.intents import Departure, MergeSkills, leaving
from trimtab.core.domain.skills import SKILL_FILE, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.skills.related import KEY, related_names, with_related

_PATH = re.compile(r"(?:skills/|\.\./)[\w./-]*[\w-]")
_LEAD = re.compile(r"[^\s\"'`(<\[=]*$")
# A bare name may as well be a command or a product, so only one beside the word "skill" is surely the skill.
_NAME = r"[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?"
_CALLED = re.compile(
    rf"(?:(?<![\w/-])[Ss]kill(?:_view\((?:name=)?|:? )|技能[：: ]?)[`\"'*]{{0,2}}(?P<after>{_NAME})(?![\w/-])"
    rf"|(?<![\w/.-])(?P<before>{_NAME})(?=[`\"'*]{{0,2}} ?(?:(?<= )skill\b|技能))",
    re.ASCII,
)
NO_HEIR = "there is nothing to point it at"


class Followed(Struct, frozen=True):
    """The rewritten text, and what it pointed at: a skill's path, with why that was left if it was."""

    text: str
    found: tuple[tuple[str, str | None], ...]


def called(text: str) -> set[str]:
    """The names that a text gives as those of skills."""
    return {match["after"] or match["before"] for match in _CALLED.finditer(text)}


def _speaks_of_skills(text: str) -> bool:
    return "kill" in text or "技能" in text


class Redirects:
    """`homes` has the ways that a text spells the folder above `skills/`."""

    def __init__(
        self,
        skills: Sequence[Skill],
        snapshot: Snapshot,
        homes: Sequence[str],
        heir: Skill | None = None,
        renamed: Mapping[str, Mapping[str, str]] | None = None,
    ) -> None:
        self.heir = heir
        self.skills = {skill.path: skill for skill in skills if skill.live}
        # A name that a live skill still has leads somewhere all the same.
        self.names = {
            skill.name: skill
            for skill in self.skills.values()
            if all(other.path in self.skills for other in snapshot.named(skill.name))
        }
        rivals = heir and any(o is not heir and o.path not in self.skills for o in snapshot.named(heir.name))
        self.heir_name = (heir.path if rivals else heir.name) if heir else None  # what loads it, and nothing else
        self._homes = tuple(f"{home}/" for home in homes)
        self._renamed = renamed or {}

    @classmethod
    def of(cls, intent: Departure, snapshot: Snapshot, homes: Sequence[str]) -> "Redirects":
        skills = [skill for ref in leaving(intent) if (skill := snapshot.own_skill(ref.path))]
        if isinstance(intent, MergeSkills):
            return cls(skills, snapshot, homes, snapshot.own_skill(intent.survivor.path), intent.renamed)
        return cls(skills, snapshot, homes)

    def in_skill(self, text: str, holder: Skill, file: str) -> Followed:
        followed = self.in_text(text, (posixpath.dirname(f"{holder.path}/{file}"), holder.path))
        if file != SKILL_FILE or KEY not in text:
            return followed
        parsed = parse_skill(followed.text)
        listed = {name: skill for name in related_names(parsed.fields) if (skill := self._meant(name))}
        found = (*followed.found, *((skill.path, None) for skill in listed.values()))
        if parsed.fault or not listed:
            return Followed(followed.text, found)
        renames: dict[str, str | None] = dict.fromkeys(listed, self.heir_name)
        return Followed(with_related(followed.text, renames, holder.name), found)

    def in_text(self, text: str, bases: Sequence[str] = ()) -> Followed:
        """`bases` are the folders, under `skills/`, that a relative path may start from."""
        found: list[tuple[str, str | None]] = []

        def path(match: re.Match[str]) -> str:
            lead = _LEAD.findall(text[max(match.start() - 200, 0) : match.start()])[0]
            return self._path(match[0], lead, bases, found)

        def name(match: re.Match[str]) -> str:
            group = "after" if match["after"] else "before"
            if (skill := self.names.get(match[group])) is None:
                return match[0]
            found.append((skill.path, None if self.heir else NO_HEIR))
            return match[0].removesuffix(skill.name) + (self.heir or skill).name

        rewritten = _PATH.sub(path, text) if "skills/" in text or "../" in text else text
        if _speaks_of_skills(rewritten):
            lines = rewritten.splitlines(keepends=True)
            rewritten = "".join(_CALLED.sub(name, line) if _speaks_of_skills(line) else line for line in lines)
        return Followed(rewritten, tuple(dict.fromkeys(found)))

    def _meant(self, name: str) -> Skill | None:
        return self.names.get(name) or (self.skills.get(name) if "/" in name else None)

    def _path(self, written: str, lead: str, bases: Sequence[str], found: list[tuple[str, str | None]]) -> str:
        rooted = written.startswith("skills/")
        if "://" in lead or (rooted and lead[-1:] not in ("", "/") and lead[-1].isascii()):
            return written
        for base in [""] if rooted else bases:
            whole = posixpath.normpath(posixpath.join(base, written.removeprefix("skills/")))
            parts = whole.split("/")
            folder = next((top for n in range(len(parts), 0, -1) if (top := "/".join(parts[:n])) in self.skills), None)
            if folder is None:
                continue
            inside, renamed = whole[len(folder) + 1 :], self._renamed.get(folder, {})
            left = None
            if rooted and lead.endswith("/") and not lead.endswith(self._homes):
                left = "the path may be in another home"
            elif any(old.startswith(f"{inside}/".lstrip("/")) for old in renamed):
                left = "files in that folder get other names in the merge"
            found.append((folder, left if self.heir else NO_HEIR))
            if left or not self.heir:
                return written
            moved = f"{self.heir.path}/{renamed.get(inside, inside)}".rstrip("/")
            return f"skills/{moved}" if rooted else posixpath.relpath(f"/{moved}", f"/{base}")
        return written
