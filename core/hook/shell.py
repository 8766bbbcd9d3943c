"""Follow a command line as a shell would, far enough to tell which files it runs. Nothing is run."""

import glob
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import dropwhile
from pathlib import Path

from trimtab.core.hook.programs import DEBUGGERS, INTERPRETERS, PYTHON, RUNNERS, SHELL, arguments_of, name_of
from trimtab.core.hook.shell_syntax import QUOTED, SUBSTITUTION, VARIABLE, commands_in

_KEYWORDS = {"if", "then", "elif", "else", "while", "until", "do", "!", "{", "export", "declare", "local", "readonly"}
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_EXPANDED = re.compile(rf"\\.|{SUBSTITUTION}|{VARIABLE}", re.DOTALL)
_PART = re.compile(rf"{QUOTED}|{_EXPANDED.pattern}|.[^'\"\\$`]*", re.DOTALL)
_UNKNOWN = "\0"  # stands for a command's output
_LONGEST = 4096  # characters of a variable's value


class Shell:
    def __init__(self, folder: str, variables: Mapping[str, str]) -> None:
        self.folder, self.variables = folder, dict(variables)
        self._earlier = folder
        self._substituted: list[str] = []  # the commands inside the words in hand

    def enter(self, folder: str) -> None:
        self._earlier, self.folder = self.folder, os.path.normpath(os.path.join(self.folder, self._tilde(folder)))

    def scripts_run_by(self, line: str) -> Iterator[Path]:
        """Real paths. The folder and the variables are left as the line leaves them."""
        outer: list[str] = []  # the folder outside each open parenthesis
        piped: list[str] = []  # the files whose text comes down the pipe
        for command in commands_in(line):
            written = list(dropwhile(_KEYWORDS.__contains__, command.words))
            values = {}
            while written and _ASSIGNMENT.match(written[0]):
                name, _, value = written.pop(0).partition("=")
                values[name] = " ".join(self._expand(value))[:_LONGEST]
            words = [word for each in written for word in self._expand(each)]
            read = self._expand(command.input_file) or piped
            while self._substituted:
                yield from self._inner().scripts_run_by(self._substituted.pop())
            if words:
                yield from self._run(words, read, command.input_text)
            else:
                self.variables |= values
            piped = (words[1:] or read) if words[:1] == ["cat"] and command.end == "|" else []
            if command.end == "(":
                outer.append(self.folder)
            elif command.end == ")" and outer:
                self.folder = outer.pop()

    def _run(self, words: Sequence[str], read: Sequence[str], text: str) -> Iterator[Path]:
        program, *given = words
        name = name_of(program)
        if name in ("cd", "pushd", "popd"):
            folder = next((word for word in given if not word.startswith("-")), "~")
            self.enter(self._earlier if name == "popd" or given == ["-"] else folder)
        elif name == "for" and given[2:]:
            self.variables[given[0]] = " ".join(given[2:])[:_LONGEST]
        elif name == "eval":
            yield from self.scripts_run_by(" ".join(given))
        elif name in RUNNERS and (found := arguments_of(RUNNERS[name], given)):
            if rest := list(dropwhile(_ASSIGNMENT.match, found.rest)):
                inner = self._inner(found.folder)
                yield from inner._files(rest[0]) if RUNNERS[name].verbs and name_of(rest[0]) not in INTERPRETERS else ()
                yield from inner._run(rest, read, text)
        elif name in INTERPRETERS:
            yield from self._interpret(name, given, read, text)
        elif "/" in program:
            yield from self._files(program)

    def _interpret(self, name: str, given: Sequence[str], read: Sequence[str], text: str) -> Iterator[Path]:
        program = INTERPRETERS[name]
        if (found := arguments_of(program, given)) is None:
            return
        first, *others = found.rest or ["-"]
        if program is SHELL and any(re.fullmatch(r"-[a-z]*c[a-z]*", option) for option in found.options):
            yield from self._inner().scripts_run_by(first)
        elif program is PYTHON and "-m" in found.options:
            debugged = arguments_of(DEBUGGERS[first], others) if first in DEBUGGERS else None
            yield from self._files(debugged.rest[0]) if debugged and debugged.rest else ()
            modules = (first.replace(".", "/") + ending for ending in (".py", "/__main__.py"))
            yield from (file for module in modules for file in self._files(module) if os.path.isfile(file))
        elif first != "-" and not (program is SHELL and "-s" in found.options):
            yield from self._files(first)
        else:
            yield from (file for word in read for file in self._files(word))
            yield from self._inner().scripts_run_by(text) if program is SHELL else ()

    def _files(self, word: str) -> Iterator[Path]:
        """A word that looks like a path counts even with no such file, since the same line may write it first."""
        path = os.path.join(self.folder, word)
        if _UNKNOWN not in path and (os.path.exists(path) or "." in word or "/" in word):
            yield from (Path(os.path.realpath(file)) for file in glob.glob(path) or [path])

    def _inner(self, folder: str = "") -> "Shell":
        shell = Shell(self.folder, self.variables)
        shell.enter(folder)
        return shell

    def _expand(self, word: str) -> list[str]:
        """A variable outside quotes may give several words."""
        words = [""]
        for n, part in enumerate(_PART.findall(word)):
            if part[0] == "'":
                words[-1] += part[1:-1]
            elif part[0] == '"':
                words[-1] += _EXPANDED.sub(lambda match: self._value(match[0]), part[1:-1])
            elif part[0] == "$" and part[1:]:
                first, *more = self._value(part).split(" ")
                words[-1:] = [words[-1] + first, *more]
            else:
                words[-1] += self._value(part) if _EXPANDED.fullmatch(part) else part if n else self._tilde(part)
        return list(filter(None, words))

    def _value(self, part: str) -> str:
        if part[0] == "\\":
            return part[1:].strip("\n")
        if part in ("$PWD", "${PWD}", "$(pwd)", "`pwd`"):
            return self.folder
        if part.startswith(("$(", "`")):
            self._substituted.append(part.removeprefix("$")[1:-1])
            return _UNKNOWN
        name, *default = re.split(":?[-=]", part[2:-1] if part.startswith("${") else part[1:], maxsplit=1)
        return self.variables.get(name) or " ".join(self._expand("".join(default)))

    def _tilde(self, text: str) -> str:
        first, slash, rest = text.partition("/")
        return self.variables.get("HOME", "~") + slash + rest if first == "~" else os.path.expanduser(text)
