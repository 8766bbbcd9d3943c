"""Put an environment variable in a secret's place, spelled so that the code around it reads the variable."""

import ast
import re
import warnings
from collections.abc import Sequence
from itertools import islice
from pathlib import PurePosixPath

from trimtab.core.safety.keywords import Span
from trimtab.core.safety.occurrences import replaced
from trimtab.core.safety.quoting import HERE_DOCUMENT, Language, open_string

_LANGUAGES = {name: language for language in Language for name in language.value.split()}
_CODE = (Language.SHELL, Language.PYTHON, Language.JAVASCRIPT)
_SECRET = "\ud800"  # marks its places, and is in no text


def language_of(path: str, text: str) -> Language:
    shebang = re.match(r"\ufeff?#!\S*/(?:env (?:-\w+ )?)?(\w+)", text)
    name = PurePosixPath(path).suffix[1:].lower() or (shebang[1] if shebang else "")
    return _LANGUAGES.get(name, Language.OTHER)


def with_variable(path: str, text: str, spans: Sequence[Span], variable: str) -> tuple[str, bool]:
    """The new text, and whether it is code that now reads the variable in each of these places."""
    language, result, reads = language_of(path, text), replaced(text, spans, _SECRET), True
    while _SECRET in result:
        before, _, after = result.partition(_SECRET)
        local, start = _code_block(before) if language is Language.PROSE else (language, 0)
        code = _in_code(local, before[start:], after, variable)
        result = before + _as_text(path, before, after, variable) + after if code is None else before[:start] + code
        reads = reads and code is not None
    if language is Language.PYTHON and _parsed(text):
        if not (module := _parsed(result)) or _rebinds_os(module):
            return replaced(text, spans, f"${{{variable}}}"), False
        result = _with_import(result, module) if "os.environ" in result else result
    is_overwritten = language is Language.SHELL and re.search(
        rf"(?<![\w{{]){variable}=(?!\W{{0,3}}{variable}\b)", result
    )
    return result, reads and language in _CODE and not is_overwritten


def _as_text(path: str, before: str, after: str, variable: str) -> str:
    """In YAML a brace can end a value."""
    in_frontmatter = re.match(r"\ufeff?---\s", before) and not re.search(r"\n---\s", before)
    is_yaml = in_frontmatter or path.endswith((".yaml", ".yml"))
    in_braces = re.search(r"[{\[]", before.rpartition("\n")[2])
    return f"${variable}" if is_yaml and in_braces and not re.match(r"\w", after) else f"${{{variable}}}"


def _code_block(before: str) -> tuple[Language, int]:
    """The language of the block that is open at the end, and where its code starts. With no tag it is a shell's."""
    fences = list(re.finditer(r"^[ \t>]*(?:```+|~~~+)[ \t]*(\w*)", before, re.MULTILINE))
    if len(fences) % 2 == 0:
        return Language.PROSE, 0
    return _LANGUAGES.get(fences[-1][1].lower() or "sh", Language.OTHER), fences[-1].end()


def _in_code(language: Language, before: str, after: str, variable: str) -> str | None:
    """The whole text, or None if no variable can be read at that place."""
    falls_back = rf"""(?:\{{{variable}:?-|["']{variable}["'](?:,|\) or) ?["']|\.{variable} ?(?:\|\||\?\?) ?["'])\Z"""
    if re.search(falls_back, before[-200:]) and after.startswith(("}", '"', "'")):
        return before + after  # it reads this variable already, and the secret was only the default
    if language not in _CODE:
        return None
    quote, head = open_string(language, before)
    if language is Language.SHELL:
        return _in_shell(quote, head, before, after, variable)
    if quote == "`":
        return f"{before}${{process.env.{variable}}}{after}"
    if len(quote) != 1 or not (tail := re.match(rf"(?:\\.|[^\\\n{quote}])*(?={quote})", after)):
        return None
    lead, rest = before[: -len(head) - 1], after[tail.end() + 1 :]
    if language is Language.PYTHON:
        return _in_python(lead, quote, head, variable, tail[0]) + rest
    is_a_key = re.search(r"[{,]\s*\Z", lead[-200:]) and re.match(r"\s*:", rest)
    if is_a_key or re.search(r"<\w[^<>]*\w=\Z", lead[-200:]) or re.search(r"`|\$\{", head + tail[0]):
        return None
    return (
        lead
        + (f"`{head}${{process.env.{variable}}}{tail[0]}`" if head or tail[0] else f"process.env.{variable}")
        + rest
    )


def _in_shell(quote: str, head: str, before: str, after: str, variable: str) -> str | None:
    if quote != "'":
        return None if quote == HERE_DOCUMENT else f"{before}${{{variable}}}{after}"
    closing, opening = f"{before}'" if head else before[:-1], after[1:] if after.startswith("'") else f"'{after}"
    return f'{closing}"${{{variable}}}"{opening}'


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


def _parsed(source: str) -> ast.Module | None:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(source.encode(errors="surrogateescape"))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None


def _rebinds_os(module: ast.Module) -> bool:
    stored = (node.id for node in ast.walk(module) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
    return "os" in (*stored, *(node.arg for node in ast.walk(module) if isinstance(node, ast.arg)))


def _with_import(source: str, module: ast.Module) -> str:
    """`import os` goes before the first statement that is neither the docstring nor an import from the future."""
    first_use = source.count("\n", 0, source.index("os.environ")) + 1
    imports = (node for node in module.body if isinstance(node, ast.Import) and node.lineno <= first_use)
    if any(alias.name.partition(".")[0] == "os" and not alias.asname for node in imports for alias in node.names):
        return source
    body = module.body[ast.get_docstring(module) is not None :]
    starts = (
        min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        for node in body
        if not (isinstance(node, ast.ImportFrom) and node.module == "__future__")
    )
    mark, lines = source[: source.startswith("\ufeff")], source.removeprefix("\ufeff").split("\n")
    for number in islice(starts, 1):
        lines.insert(number - 1, "import os\r" if "\r\n" in source else "import os")
    return mark + "\n".join(lines)
