"""Put an environment variable in a secret's place, spelled so that the code around it reads the variable."""

import ast
import re
import warnings
from collections.abc import Sequence
from enum import Enum
from pathlib import PurePosixPath

from trimtab.core.safety.keywords import Span
from trimtab.core.safety.occurrences import replaced


class Language(Enum):
    """Each goes by these suffixes of files, names of interpreters and tags of code blocks."""

    SHELL = "sh bash zsh shell console"
    PYTHON = "py python python3"
    JAVASCRIPT = "js mjs cjs ts jsx tsx node javascript typescript"
    PROSE = "md markdown mdx txt rst"
    OTHER = ""


_LANGUAGES = {name: language for language in Language for name in language.value.split()}
_CODE = (Language.SHELL, Language.PYTHON, Language.JAVASCRIPT)


def language_of(path: str, text: str) -> Language:
    shebang = re.match(r"\ufeff?#!\S*/(?:env (?:-\w+ )?)?(\w+)", text)
    name = PurePosixPath(path).suffix[1:].lower() or (shebang[1] if shebang else "")
    return _LANGUAGES.get(name, Language.OTHER)


def with_variable(path: str, text: str, spans: Sequence[Span], variable: str) -> tuple[str, bool]:
    """The new text, and whether it is code that now reads the variable in each of these places."""
    language, result, reads = language_of(path, text), text, True
    for start, end in reversed(spans):
        local = _of_code_block(text[:start]) if language is Language.PROSE else language
        if _is_its_own_default(result, start, end, variable):
            result = result[:start] + result[end:]
            continue
        rewritten = _in_code(local, result, start, end, variable) if local in _CODE else None
        result, reads = rewritten or replaced(result, [(start, end)], f"${{{variable}}}"), reads and bool(rewritten)
    if language is Language.PYTHON and _parsed(text):
        if not (module := _parsed(result)):
            return replaced(text, spans, f"${{{variable}}}"), False
        result = _with_import(result, module) if "os.environ" in result else result
    return result, reads and language in _CODE


def _is_its_own_default(text: str, start: int, end: int, variable: str) -> bool:
    """Whether the code reads this variable already, and falls back on the secret."""
    falls_back = rf"""(?:\{{{variable}:?-|["']{variable}["'](?:,|\) or) ?["']|\.{variable} ?(?:\|\||\?\?) ?["'])\Z"""
    return bool(re.search(falls_back, text[max(start - 200, 0) : start])) and text[end : end + 1] in tuple("}\"'")


def _of_code_block(before: str) -> Language:
    """A block with no tag is most often a shell's."""
    fences = re.findall(r"^[ \t>]*(?:```+|~~~+)[ \t]*(\w*)", before, re.MULTILINE)
    return _LANGUAGES.get(fences[-1].lower() or "sh", Language.OTHER) if len(fences) % 2 else Language.PROSE


def _in_code(language: Language, text: str, start: int, end: int, variable: str) -> str | None:
    """None if the secret is not in a string of one line, or in a word of a shell command."""
    line_start = text.rfind("\n", 0, start) + 1
    before, after = text[line_start:start], text[end:].partition("\n")[0]
    opened = _open_quote(before, language)
    if opened is None:
        return (
            replaced(text, [(start, end)], f"${{{variable}}}")
            if language is Language.SHELL and not _is_verbatim(text[:start])
            else None
        )
    quote, head = before[opened], before[opened + 1 :]
    closed = re.match(rf"(?:\\.|[^\\{quote}])*(?={quote})", after)
    if not closed:
        return (
            None
            if quote == "'" or language is not Language.SHELL
            else replaced(text, [(start, end)], f"${{{variable}}}")
        )
    prefix = re.search(r"(?<!\w)[A-Za-z]{1,2}$|$", before[:opened])[0] if language is Language.PYTHON else ""  # type: ignore[index]
    string = _string(language, prefix, quote, head, variable, closed[0])
    if language is Language.PYTHON and string and re.search(r"(?:environ\.get|getenv)\(", before):
        string = re.sub(r"^os\.environ\[((.).*)\]$", r"os.environ.get(\1, \2\2)", string)  # a default must not raise
    if string is None or (language is Language.SHELL and _is_verbatim(text[:start])):
        return None
    return text[: line_start + opened - len(prefix)] + string + text[end + closed.end() + 1 :]


def _string(language: Language, prefix: str, quote: str, head: str, variable: str, tail: str) -> str | None:
    """A string literal that has the variable's value between `head` and `tail`."""
    if language is Language.SHELL:
        if quote != "'":
            return f"{quote}{head}${{{variable}}}{tail}{quote}"
        return (f"'{head}'" if head else "") + f'"${{{variable}}}"' + (f"'{tail}'" if tail else "")
    if language is Language.JAVASCRIPT:
        if not (head or tail):
            return f"process.env.{variable}"
        if quote != "`" and re.search(r"`|\$\{", head + tail):
            return None
        return f"`{head}${{process.env.{variable}}}{tail}`"
    if "b" in prefix.lower():
        return None
    if not (head or tail):
        return f"os.environ[{quote}{variable}{quote}]"
    if "f" not in prefix.lower():
        prefix, head, tail = f"f{prefix}", *(re.sub("[{}]", r"\g<0>\g<0>", part) for part in (head, tail))
    other = "'" if quote == '"' else '"'
    return f"{prefix}{quote}{head}{{os.environ[{other}{variable}{other}]}}{tail}{quote}"


def _open_quote(before: str, language: Language) -> int | None:
    """Where the string starts that is open at the end of this part of a line."""
    quotes = "\"'`" if language is Language.JAVASCRIPT else "\"'"
    closed = re.match(rf"""(?:\\.|([{quotes}])(?:\\.|(?!\1).)*\1|(?<=\S)#|[^{quotes}#])*""", before)
    at = closed.end() if closed else 0
    return at if before[at : at + 1] in tuple(quotes) else None


def _is_verbatim(before: str) -> bool:
    """Whether the end of a shell script is in a here-document with a quoted marker, where no variable is read."""
    opening = re.finditer(r"""<<-? ?["'](\w+)["']""", before)
    return any(not re.search(rf"^\s*{match[1]}\s*$", before[match.end() :], re.MULTILINE) for match in opening)


def _parsed(source: str) -> ast.Module | None:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(source.removeprefix("\ufeff"))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None


def _with_import(source: str, module: ast.Module) -> str:
    """`import os` goes before the first statement that is neither the docstring nor an import from the future."""
    imports = (alias for node in module.body if isinstance(node, ast.Import) for alias in node.names)
    if any(alias.name.partition(".")[0] == "os" and not alias.asname for alias in imports):
        return source
    body = module.body[ast.get_docstring(module) is not None :]
    first = next(node for node in body if not (isinstance(node, ast.ImportFrom) and node.module == "__future__"))
    number = min(node.lineno for node in (first, *getattr(first, "decorator_list", ())))
    mark, lines = source[: source.startswith("\ufeff")], source.removeprefix("\ufeff").split("\n")
    lines.insert(number - 1, "import os\r" if "\r\n" in source else "import os")
    return mark + "\n".join(lines)
