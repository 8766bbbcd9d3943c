"""Where an absorbed skill's support files go in the survivor, and how links follow them."""

import os
import posixpath
import re
import stat
from collections.abc import Iterable
from pathlib import PurePosixPath
from urllib.parse import unquote

from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.skills.package import Package, SupportFile
from trimtab.core.text.file_names import caseless
from trimtab.core.text.words import slug

_LINK = r"(?m)(?<=\]\()(?![a-z][a-z0-9+.-]*:|[#/~$<{])([^\s()#]+)|^(\[[^\]\n]+\]: +)(?![a-z]+:|[#/~$<])([^\s#]+)"
_CODE = r"(?ms)^ *(```|~~~).*?^ *\1|`[^`\n]+`(?!\]\()"
_URL = r"(\b[a-z][a-z0-9+.-]{0,20}://[^\s)>\"'`]+)"


def label_of(package: Package) -> str:
    """A file name for things that came from this skill."""
    folder = package.skill.folder.name
    return folder if re.fullmatch(r"[A-Za-z0-9][\w.-]{0,63}", folder, re.ASCII) else slug(folder) or "absorbed"


class FilePlacement:
    """The survivor's folder as it fills up. Names are compared as a Mac's disk compares them."""

    def __init__(self, files: Iterable[SupportFile]) -> None:
        self._files = {caseless(file.path): file for file in (*files, SupportFile(SKILL_FILE, b"", 0))}

    def holds(self, path: str, file: SupportFile) -> bool:
        """Whether this very file is at `path` already."""
        there = self._files.get(caseless(path))
        if there is None or (there.mode ^ file.mode) & stat.S_IXUSR:
            return False
        return (there.path, there.data, there.link) == (path, file.data, file.link)

    def claim(self, path: str, label: str, file: SupportFile | None = None) -> str:
        """Take `path`, or the nearest free name to it that carries `label`."""
        parts = list(PurePosixPath(path).parts)
        for depth, name in enumerate(parts):
            last = depth == len(parts) - 1
            stem, suffix = posixpath.splitext(name) if last else (name, "")
            joint = "_" if suffix == ".py" else "-"  # so that it can still be imported
            attempt = 0
            while self._taken("/".join(parts[: depth + 1]), last):
                attempt += 1
                mark = label if attempt == 1 else f"{label}-{attempt}"
                parts[depth] = f"{stem}{joint}{mark.replace('-', joint)}{suffix}"
        claimed = "/".join(parts)
        file = file or SupportFile(claimed, b"", 0)
        self._files[caseless(claimed)] = SupportFile(claimed, file.data, file.mode, file.link)
        return claimed

    def place(self, package: Package) -> dict[str, str]:
        """A path in the survivor for each of the package's files."""
        label = label_of(package)
        clashing = [
            file for file in package.files if caseless(file.path) in self._files and not self.holds(file.path, file)
        ]
        # Scripts that load each other by name must stay side by side, so their folder moves as one.
        loaded = (f for f in clashing if "/" in f.path and any(s is not f and _may_load(s, f) for s in package.files))
        together = {file.path.partition("/")[0] for file in loaded}
        placed = {}
        for file in package.files:
            top, _, rest = file.path.partition("/")
            wanted = f"{top}/{label}/{rest}" if top in together else file.path
            placed[file.path] = wanted if self.holds(wanted, file) else self.claim(wanted, label, file)
        return placed

    def _taken(self, path: str, as_file: bool) -> bool:
        key = caseless(path)
        return key in self._files or (as_file and any(name.startswith(f"{key}/") for name in self._files))


def _may_load(script: SupportFile, file: SupportFile) -> bool:
    beside = script.path.partition("/")[0] == file.path.partition("/")[0] and not script.path.endswith(".md")
    return beside and bool(re.search(rf"\b{re.escape(PurePosixPath(file.path).stem)}\b", script.text or ""))


class Relinker:
    """Rewrites the paths in an absorbed skill's text, for that text's new place."""

    def __init__(self, absorbed: str, survivor: str, placed: dict[str, str]) -> None:
        self._absorbed, self._survivor, self._placed = absorbed, survivor, placed
        self.renamed = {old: new for old, new in placed.items() if old != new}

    def target(self, target: str, source: str, destination: str) -> str:
        """A relative `target`, written in the absorbed's file `source`, for the survivor's file `destination`."""
        if posixpath.isabs(target):
            return self.mentions(target)
        root = "/" + "_/" * 32  # room for links that climb out of the skills folder
        old, new = root + self._absorbed, root + self._survivor
        found = posixpath.normpath(posixpath.join(old, posixpath.dirname(source), target))
        if found == old or found.startswith(f"{old}/"):
            inside = posixpath.relpath(found, old)
            found = posixpath.normpath(posixpath.join(new, self._placed.get(inside, inside)))
        moved = posixpath.relpath(found, posixpath.join(new, posixpath.dirname(destination)))
        return target if moved == posixpath.normpath(target) else moved

    def symlink(self, file: SupportFile) -> str:
        return self.target(os.fsdecode(file.data), file.path, self._placed[file.path])

    def markdown(self, text: str, source: str, destination: str) -> str:
        """Links are relative to their file. Paths in prose and code are relative to the skill. Lines stay lines."""
        in_code = [match.span() for match in re.finditer(_CODE, text)]
        pieces, position = [], 0
        for link in re.finditer(_LINK, text):
            group = 1 if link[1] else 3
            coded = any(start <= link.start(group) < end for start, end in in_code)
            if not coded and self._leads_somewhere(link[group], source):
                pieces.append(self.mentions(text[position : link.start(group)]))
                pieces.append(self.target(link[group], source, destination))
                position = link.end(group)
        return "".join(pieces) + self.mentions(text[position:])

    def _leads_somewhere(self, target: str, source: str) -> bool:
        """`f[x](y)` and `[WARN]: disk` have the shape of links, but name no file."""
        path = posixpath.normpath(posixpath.join(posixpath.dirname(source), unquote(target)))
        known = (SKILL_FILE, *self._placed)
        return target.startswith("../") or any(file == path or file.startswith(f"{path}/") for file in known)

    def mentions(self, text: str) -> str:
        pieces = re.split(_URL, text)
        pieces[::2] = map(self._paths, pieces[::2])
        return "".join(pieces)

    def _paths(self, text: str) -> str:
        folder = f"skills/{self._absorbed}/"
        own = rf"(?:(?<![\w./-])|(?<=(?<![\w.])\./)|(?<={re.escape(folder)})|(?<=DIR/)|(?<=[}}>]/))"
        if self.renamed:
            names = "|".join(map(re.escape, sorted(self.renamed, key=len, reverse=True)))
            text = re.sub(rf"{own}(?:{names})(?![\w/-]|\.\w)", lambda match: self.renamed[match[0]], text)
        return re.sub(rf"(?<![\w.-]){re.escape(folder)}", lambda _: f"skills/{self._survivor}/", text)
