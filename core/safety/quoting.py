"""Which string, if any, is open at a place in a script."""

import re
from enum import Enum


class Language(Enum):
    """Each goes by these suffixes of files, names of interpreters and tags of code blocks."""

    SHELL = "sh bash zsh shell console"
    PYTHON = "py python python3"
    JAVASCRIPT = "js mjs cjs ts jsx tsx node javascript typescript"
    PROSE = "md markdown mdx txt rst"
    OTHER = ""


HERE_DOCUMENT = "<<"  # stands for the quote of one with a quoted marker, in which a shell reads no variable

# Each matches one comment or string. `open` takes part if the text ends inside it.
_TOKENS = {
    Language.PYTHON: r"""\#[^\n]*
        | (?P<quote>\"{3}|'{3}|["']) (?P<head>(?:\\.|(?!(?P=quote))[^\\])*+) (?:(?P=quote)|(?P<open>\\?\Z))""",
    Language.JAVASCRIPT: r"""//[^\n]* | /\*.*?(?:\*/|\Z) | \\.
        | (?P<quote>["']|(?P<template>`)) (?P<head>(?:\\.|(?!(?P=quote))(?(template)[^\\]|[^\\\n]))*+)
          (?:(?P=quote)|(?P<open>\\?\Z))?""",
    Language.SHELL: r"""(?<!\S)\#[^\n]* | \\.
        | (?<!<)<<-?[ ]?(?P<verbatim>["'\\])?(?P<marker>[A-Za-z_]\w*)[^\n]*\n.*?(?:^\s*(?P=marker)\b|(?P<document>\Z))
        | (?P<quote>"|(?P<single>')) (?P<head>(?(single)[^']*+|(?:\\.|\$\([^()]*\)|[^"\\])*+))
          (?:(?P=quote)|(?P<open>\\?\Z))""",
}


def open_string(language: Language, code: str) -> tuple[str, str]:
    """The quote of the string in which the code ends, and that string so far. Both are empty outside a string."""
    for token in re.finditer(_TOKENS[language], code, re.VERBOSE | re.DOTALL | re.MULTILINE):
        if token.groupdict().get("document") is not None:
            return HERE_DOCUMENT if token["verbatim"] else "", ""
        if token["open"] is not None:
            command = re.search(r"\$\(((?:[^()]|\([^()]*\))*)\Z", token["head"])
            if language is Language.SHELL and token["quote"] == '"' and command:
                return open_string(language, command[1])
            return token["quote"], token["head"] + token["open"]
    return "", ""
