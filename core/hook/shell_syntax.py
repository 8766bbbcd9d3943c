"""Split a shell command line into its simple commands. Nothing is expanded here, and nothing is run."""

import re

from msgspec import Struct

_NESTED = r"[^()]*+"
for _ in range(3):
    _NESTED = rf"(?:[^()]++|\({_NESTED}\))*+"
SUBSTITUTION = rf"\$\({_NESTED}\)|`[^`]*+`"
VARIABLE = r"\$\{(?:[^{}]++|\{[^{}]*+\})*+\}|\$\w+"
QUOTED = rf"""'[^']*+'|"(?:\\.|{SUBSTITUTION}|[^"\\])*+\""""
_TOKEN = re.compile(
    r"[^\S\n]+|\\\n|#[^\n]*"
    r"|\d*(?P<redirect><<<|<<-?|&>>?|[<>]&|>[>|]?|<)(?!\()"
    r"|(?P<operator>&&|\|[|&]?|[;&\n()])"
    rf"""|(?P<word>(?:{QUOTED}|{SUBSTITUTION}|{VARIABLE}|\\.|[^\s;&|()<>'"\\])++)""",
    re.DOTALL,
)


class Command(Struct):
    words: list[str] = []  # as they are written, quotes and all
    input_file: str = ""
    input_text: str = ""  # of a here-document
    end: str = ""  # the operator after it


def commands_in(line: str) -> list[Command]:
    commands, at, redirect = [Command()], 0, ""
    documents: list[tuple[Command, str]] = []  # those whose text starts on the next line, each with its end mark
    while token := _TOKEN.search(line, at):
        at, command = token.end(), commands[-1]
        if word := token["word"]:
            if not redirect:
                command.words.append(word)
            elif redirect == "<":
                command.input_file = word
            elif redirect in ("<<", "<<-"):
                documents.append((command, word.strip("'\"\\")))
            redirect = ""
        elif token["redirect"]:
            redirect = token["redirect"]
        elif operator := token["operator"]:
            while operator == "\n" and documents:
                reader, mark = documents.pop(0)
                end = re.compile(rf"^\t*{re.escape(mark)}$", re.MULTILINE).search(line, at)
                reader.input_text, at = (line[at : end.start()], end.end()) if end else (line[at:], len(line))
            if command.words or operator != "\n":  # a pipe goes on over the end of a line
                command.end = operator
                commands.append(Command())
    return commands
