"""Find where a text points at skills that are leaving, and point it at their heirs."""

import os
import posixpath
import re
from collections.abc import Mapping, Sequence

from msgspec import Struct

from trimtab.core.domain.intents import Departure, MergeSkills, leaving
from trimtab.core.domain.skills import SKILL_FILE, SUPPORT, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.skills.package import GENERATED
from trimtab.core.skills.related import KEY, related_names, with_related
from trimtab.core.skills.umbrella import place_in_umbrella, survivor_of

_PATH = r"(?:skills/|\.\./)[\w./-]*[\w-]"
_PATH_PREFIX = r"[^\s\"'`(<\[=]*$"
# A bare name may as well be a command or a product, so only a slash command, or one beside "skill", means the skill.
_NAME = r"[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?"
_MENTION = (
    rf"(?a)(?:(?<![\w/-])[Ss]kill(?:_view\((?:name=)?|:? )|--skills?[ =]|技能[：: ]?)"
    rf"[`\"'*]{{0,2}}(?P<after>{_NAME})(?![\w/-])"
    rf"|(?<![\w/.-])(?P<before>{_NAME})(?=[`\"'*]{{0,2}} ?(?:(?<= )skill\b|技能))"
    r"|(?<![^\s`])/(?P<slash>[a-z0-9]+(?:[-_][a-z0-9]+)+)(?![\w/-]|\.\w)"
)
_COMPOUND = r"(?a)(?<![\w/.-])[a-z0-9]+(?:[-_][a-z0-9]+)+(?![\w/-]|\.\w)"
_QUOTED_FILE = rf"(?<=[`\"'])(?:{'|'.join(sorted(SUPPORT))})/[\w./-]+(?=[`\"'])"
UNSURE = "the name may not mean the skill there"
ELSEWHERE = "the path may be in another home"
NO_HEIR = "there is nothing to point it at"


class Redirected(Struct, frozen=True):
    """The rewritten text, and each skill path that it pointed at, with why that was not rewritten (or None)."""

    text: str
    found: tuple[tuple[str, str | None], ...]


def named_skills(text: str) -> set[str]:
    """The names that a text gives as those of skills."""
    return {match[str(match.lastgroup)] for match in re.finditer(_MENTION, text)}


def surely_named_skills(text: str) -> set[str]:
    """The names in a text that can hardly be anything but skills."""
    matches = re.finditer(_MENTION, text)
    return {match[str(match.lastgroup)] for match in matches if match.lastgroup != "slash" and _is_sure(match)}


def _is_sure(match: re.Match[str]) -> bool:
    group = str(match.lastgroup)
    set_off = match.string[: match.start(group)].endswith(("`", '"', "'"))
    return set_off or bool(re.fullmatch(_COMPOUND, match[group]))


def bare_names(text: str) -> list[str]:
    """The words that may be skills' names. A name of one word is too often just that word."""
    return list(dict.fromkeys(re.findall(_COMPOUND, text)))


def _may_name_a_skill(text: str) -> bool:
    return text.startswith("/") or any(hint in text for hint in ("kill", "技能", " /", "`/", "\n/"))


class Redirects:
    """Points references to `skills` at `heir`. `homes` has the ways that a text spells the folder above `skills/`.

    If the heir is an `umbrella`, each skill's files stay together, beside the place that `renamed` gives its SKILL.md.
    """

    def __init__(
        self,
        skills: Sequence[Skill],
        snapshot: Snapshot,
        homes: Sequence[str],
        heir: Skill | None = None,
        renamed: Mapping[str, Mapping[str, str]] | None = None,
        umbrella: bool = False,
    ) -> None:
        self.heir = heir
        self.skills = {skill.path: skill for skill in skills if skill.live}
        # A name that a live skill still has leads somewhere all the same.
        every_copy = (s for s in self.skills.values() if all(t.path in self.skills for t in snapshot.named(s.name)))
        self.names = {skill.name: skill for skill in every_copy}
        rivals = heir and any(
            namesake is not heir and namesake.path not in self.skills for namesake in snapshot.named(heir.name)
        )
        self.heir_name = (heir.path if rivals else heir.name) if heir else None  # loads the heir and no namesake
        self._homes = tuple(f"{home}/" for home in homes)
        self._renamed, self._umbrella = renamed or {}, umbrella

    @classmethod
    def of(cls, intents: Sequence[Departure], snapshot: Snapshot, homes: Sequence[str]) -> "Redirects":
        """The redirects for one merge, or for any number of skills that leave with no heir."""
        skills = [skill for intent in intents for ref in leaving(intent) if (skill := snapshot.own_skill(ref.path))]
        if isinstance(merge := intents[0], MergeSkills):
            return cls(skills, snapshot, homes, survivor_of(merge, snapshot), merge.renamed, merge.umbrella)
        return cls(skills, snapshot, homes)

    def in_skill(self, text: str, holder: Skill, file: str) -> Redirected:
        beside = any(skill.root == holder.root for skill in self.skills.values())
        redirected = self.in_text(text, (posixpath.dirname(f"{holder.path}/{file}"), holder.path) if beside else ())
        if file != SKILL_FILE or KEY not in text:
            return redirected
        parsed = parse_skill(redirected.text)
        listed = {name: skill for name in related_names(parsed.fields) if (skill := self._skill_for(name))}
        renames: dict[str, str | None] = dict.fromkeys(listed, self.heir_name)
        edited = with_related(redirected.text, renames, holder.name) if listed and not parsed.fault else None
        obstacle = None if edited else f"its {KEY} cannot be edited safely"
        return Redirected(
            edited or redirected.text, (*redirected.found, *((skill.path, obstacle) for skill in listed.values()))
        )

    def in_text(self, text: str, bases: Sequence[str] = (), at_home: bool = True) -> Redirected:
        """`bases` are the folders, under `skills/`, that a relative path may start from.

        Unless the text is read `at_home`, a path that starts with `skills/` may be in any project.
        """
        with_paths = self.in_paths(text, bases, at_home)
        rewritten, found = with_paths.text, list(with_paths.found)

        def name(match: re.Match[str]) -> str:
            group = str(match.lastgroup)
            if (skill := self.names.get(match[group])) is None:
                return match[0]
            obstacle = NO_HEIR if not self.heir else None if _is_sure(match) else UNSURE
            found.append((skill.path, obstacle))
            return match[0] if obstacle or not self.heir else match[0].removesuffix(skill.name) + self.heir.name

        if _may_name_a_skill(rewritten):
            rewritten = "".join(
                re.sub(_MENTION, name, self._with_files_moved(line)) if _may_name_a_skill(line) else line
                for line in rewritten.splitlines(keepends=True)
            )
        return Redirected(rewritten, tuple(dict.fromkeys(found)))

    def in_paths(self, text: str, bases: Sequence[str] = (), at_home: bool = True) -> Redirected:
        """Like `in_text`, but the names of skills stay as they are."""
        found: list[tuple[str, str | None]] = []

        def path(match: re.Match[str]) -> str:
            prefix = re.findall(_PATH_PREFIX, text[max(match.start() - 200, 0) : match.start()])[0]
            return self._path(match[0], prefix or ("" if at_home else "./"), bases, found)

        rewritten = re.sub(_PATH, path, text) if "skills/" in text or "../" in text else text
        return Redirected(rewritten, tuple(found))

    def with_bare_names(self, redirected: Redirected) -> list[tuple[str, str | None]]:
        """What the text pointed at, and the skills that the text still seems to name after that."""
        unchanged = {skill for skill, why in redirected.found if why}
        named = (self.names[name].path for name in bare_names(redirected.text) if name in self.names)
        unsure = [(skill, UNSURE if self.heir else NO_HEIR) for skill in named if skill not in unchanged]
        return list(dict.fromkeys([*redirected.found, *unsure]))

    def is_home(self, prefix: str) -> bool:
        """Whether what comes before `skills/` in a path is this home."""
        return prefix.endswith(self._homes)

    def renamed_in(self, text: str, skill: Skill) -> list[str]:
        """The skill's files that get other names in the merge, and that the text names by their old ones."""
        renamed = self._renamed.get(skill.path, {})
        return [old for old in renamed if re.search(rf"(?<![\w/-]){re.escape(old)}(?![\w-])", text)]

    def _with_files_moved(self, line: str) -> str:
        """A line such as `skill_view('name', 'scripts/x.sh')` gives a file by its path inside the skill."""
        named = [self.names[name] for name in sorted(surely_named_skills(line)) if name in self.names]

        def moved(match: re.Match[str]) -> str:
            owner = next((skill for skill in named if os.path.isfile(skill.folder / match[0])), None)
            renamed = self._renamed.get(owner.path, {}) if owner else {}
            if owner and self._umbrella:
                return place_in_umbrella(renamed[SKILL_FILE], match[0])
            return renamed.get(match[0], match[0])

        return re.sub(_QUOTED_FILE, moved, line) if named else line

    def _skill_for(self, name: str) -> Skill | None:
        return self.names.get(name) or (self.skills.get(name) if "/" in name else None)

    def _path(self, written: str, prefix: str, bases: Sequence[str], found: list[tuple[str, str | None]]) -> str:
        rooted = written.startswith("skills/")
        if "://" in prefix or (rooted and prefix[-1:] not in ("", "/") and prefix[-1].isascii()):
            return written
        for base in [""] if rooted else bases:
            whole = posixpath.normpath(posixpath.join(base, written.removeprefix("skills/")))
            parts = whole.split("/")
            folder = next((top for n in range(len(parts), 0, -1) if (top := "/".join(parts[:n])) in self.skills), None)
            if folder is None:
                continue
            inside, renamed = whole[len(folder) + 1 :], self._renamed.get(folder, {})
            if self._umbrella:
                renamed = {inside: place_in_umbrella(renamed[SKILL_FILE], inside)}
            obstacle = None
            if rooted and prefix.endswith("/") and not self.is_home(prefix):
                obstacle = ELSEWHERE
            elif self.heir and self.heir.root != self.skills[folder].root:
                obstacle = "the skill that stays is in another folder of skills"
            elif GENERATED.intersection(inside.split("/")):
                obstacle = "a merge does not copy that folder"
            elif not self._umbrella and any(old.startswith(f"{inside}/".lstrip("/")) for old in renamed):
                obstacle = "files in that folder get other names in the merge"
            found.append((folder, obstacle if self.heir else NO_HEIR))
            if obstacle or not self.heir:
                return written
            moved = f"{self.heir.path}/{renamed.get(inside, inside)}".rstrip("/")
            return f"skills/{moved}" if rooted else posixpath.relpath(f"/{moved}", f"/{base}")
        return written
