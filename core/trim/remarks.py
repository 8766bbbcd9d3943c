"""What is worth pointing out about an entry that stays."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping

from trimtab.core.domain.memory import Entry, Kind
from trimtab.core.memory.cues import any_of
from trimtab.core.memory.facts import literals
from trimtab.core.safety.display import excerpt
from trimtab.core.text.patterns import lazy_regex
from trimtab.core.trim.edits import Edit, keep

_ELSEWHERE = any_of(
    r"""ssh scp remote servers? vps vm nas hosts? docker containers? pods? cluster k8s kubectl wsl windows laptop
    deleted removed old no_longer instead_of never create[sd]? \d+\.\d+\.\d+\.\d+ [a-z0-9]{1,40}@[a-z0-9]{1,40}""",
    "服务器 远程 云 容器 主机 旧 删",
)
_PATH = lazy_regex(r"(?:~|/[\w.-]+)(?:/[\w.-]+)+/?")
_COMMAND = lazy_regex(r"`([a-z][a-z0-9_-]{1,40}) -{1,2}\w[^`\n]{0,200}`")
_SHELL_WORDS = {"cd", "export", "set", "source", "alias", "unset", "ulimit", "type", "command", "read", "nvm"}
_FRONTMATTER = lazy_regex(r"\A---\n.*?\n---\n", re.DOTALL)


def conflict(entry: Entry, where: str, other: str, difference: str) -> Edit:
    reason = f"Seems to disagree with “{excerpt(other, 90)}” in {where} ({difference}). Only you know which is right."
    return keep(entry, Kind.CONFLICT, reason, excerpt(other, 400))


def missing_here(entry: Entry) -> Edit | None:
    """Point out a path or command that this machine lacks. An entry that speaks of another machine is passed over."""
    if _ELSEWHERE.search(entry.text):
        return None
    for path in (literal for literal in literals(entry.text) if _PATH.fullmatch(literal)):
        top = os.path.expanduser("~") if path.startswith("~") else "/" + path.split("/")[1]
        whole = not re.search(rf"{re.escape(path)}(?:[^\x00-\x7f]| [A-Z]\w*/)|YYYY|(?i:xxx)", entry.text)
        if whole and top != "/tmp" and os.path.isdir(top) and _is_gone(os.path.expanduser(path)):
            return keep(entry, Kind.MISSING_PATH, f"{path} does not exist on this machine. Is this still true?", path)
    for program in _COMMAND.findall(entry.text):
        if program not in _SHELL_WORDS and not shutil.which(program):
            reason = f"There is no command {program} on this PATH. Is this still true?"
            return keep(entry, Kind.MISSING_PATH, reason, program)
    return None


def same_notes(notes: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each note that has the same body as an earlier one, with that one's name."""
    first: dict[str, str] = {}
    for name, text in notes.items():
        body = " ".join(re.sub(r"\A\s*# .*", "", _FRONTMATTER.sub("", text)).split())
        if body and first.setdefault(body, name) != name:
            yield name, first[body]


def _is_gone(path: str) -> bool:
    """A path in a folder that may not be read could well be there."""
    try:
        os.lstat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False
