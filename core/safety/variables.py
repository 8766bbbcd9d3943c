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
_SECRET = "\ud800"  # marks its places, and is in no text
_CODE = (Language.SHELL, Language.PYTHON, Language.JAVASCRIPT)


def language_of(path: str, text: str) -> Language:
    shebang = re.match(r"\ufeff?#!\S*/(?:env (?:-\w+ )?)?(\w+)", text)
    name = PurePosixPath(path).suffix[1:].lower() or (shebang[1] if shebang else "")
    return _LANGUAGES.get(name, Language.OTHER)


def with_variable(path: str, text: str, spans: Sequence[Span], variable: str) -> tuple[str, bool]:
    """The new text, and whether it is code that now reads the variable in each of these places."""
    language, result, reads = language_of(path, text), replaced(text, spans, _SECRET), True
    while _SECRET in result:
        before, _, after = result.partition(_SECRET)
        local = _of_code_block(before) if language is Language.PROSE else language
        code = before + after if _is_own_default(before, after, variable) else _in_code(local, before, after, variable)
        result, reads = code or f"{before}${{{variable}}}{after}", reads and bool(code)
    if language is Language.PYTHON and _parsed(text):
        if not (module := _parsed(result)):
            return replaced(text, spans, f"${{{variable}}}"), False
        result = _with_import(result, module) if "os.environ" in result else result
    return result, reads and language in _CODE


def _is_own_default(before: str, after: str, variable: str) -> bool:
    """Whether the code reads this variable already, and falls back on the secret."""
    falls_back = rf"""(?:\{{{variable}:?-|["']{variable}["'](?:,|\) or) ?["']|\.{variable} ?(?:\|\||\?\?) ?["'])\Z"""
    return bool(re.search(falls_back, before[-200:])) and after.startswith(("}", '"', "'"))


def _of_code_block(before: str) -> Language:
    """A block with no tag is most often a shell's."""
    fences = re.findall(r"^[ \t>]*(?:```+|~~~+)[ \t]*(\w*)", before, re.MULTILINE)
    return _LANGUAGES.get(fences[-1].lower() or "sh", Language.OTHER) if len(fences) % 2 else Language.PROSE


def _in_code(language: Language, before: str, after: str, variable: str) -> str | None:
    """The whole text. None unless the secret is in a string of one line, or where a shell reads variables."""
    if language not in _CODE or (language is Language.SHELL and _is_verbatim(before)):
        return None
    line = before.rpartition("\n")[2]
    opened = _open_quote(line, language)
    quote, head = ("", "") if opened is None else (line[opened], line[opened + 1 :])
    if language is Language.SHELL and quote != "'":
        return f"{before}${{{variable}}}{after}"
    if not quote or not (tail := re.match(rf"(?:\\.|[^\\\n{quote}])*(?={quote})", after)):
        return None
    lead, rest = before[: -len(head) - 1], after[tail.end() + 1 :]
    if language is Language.PYTHON:
        return _in_python(lead, quote, head, variable, tail[0]) + rest
    if language is Language.SHELL:
        return lead + (head and f"'{head}'") + f'"${{{variable}}}"' + (tail[0] and f"'{tail[0]}'") + rest
    if not (head or tail[0]):
        return f"{lead}process.env.{variable}{rest}"
    is_safe = quote == "`" or not re.search(r"`|\$\{", head + tail[0])
    return f"{lead}`{head}${{process.env.{variable}}}{tail[0]}`{rest}" if is_safe else None


def _in_python(lead: str, quote: str, head: str, variable: str, tail: str) -> str:
    """The text up to the end of a string that has the variable's value between `head` and `tail`."""
    prefix = found[0].lower() if (found := re.search(r"(?<!\w)[rRbBfFuU]{1,2}\Z", lead[-3:])) else ""
    lead, encoded = lead[: len(lead) - len(prefix)], ".encode()" if "b" in prefix else ""
    if not (head or tail):
        is_default = re.search(r"(?:environ\.get|getenv)\(", lead.rpartition("\n")[2])  # which must not raise
        name = f"{quote}{variable}{quote}"
        return lead + (f"os.environ.get({name}, {quote * 2})" if is_default else f"os.environ[{name}]") + encoded
    if "f" not in prefix:
        head, tail = (re.sub("[{}]", r"\g<0>\g<0>", part) for part in (head, tail))
    name = f"'{variable}'" if quote == '"' else f'"{variable}"'
    return f"{lead}{'rf' if 'r' in prefix else 'f'}{quote}{head}{{os.environ[{name}]}}{tail}{quote}{encoded}"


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
