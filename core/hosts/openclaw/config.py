"""openclaw.json: JSON5, with `$include` and `${VAR}`."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyjson5
from msgspec import Struct

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.snapshot import Problem
from trimtab.core.hosts.openclaw.discovery import CONFIGS, default_state, expanded
from trimtab.core.hosts.shared.address import real
from trimtab.core.hosts.shared.variables import variables_in
from trimtab.core.text.files import encodable, mapping, plain, read_text

_MAX_INCLUDES, _MAX_NESTING = 100, 64
_VARIABLE = re.compile(r"\$(\$?)\{([A-Z_][A-Z0-9_]*)\}")


class OpenClawConfig(Struct, frozen=True):
    """With a `fault` it is empty. `files` are those that it came from, its own first."""

    fields: dict[str, Any]
    files: tuple[Path, ...]
    variables: Mapping[str, str]
    fault: Problem | None = None

    def at(self, path: str, within: object = None) -> Any:
        """A setting by its dotted path, or None."""
        value = self.fields if within is None else within
        for key in filter(None, path.split(".")):
            value = mapping(value).get(key)
        return value

    def text(self, value: object) -> str:
        """With its variables filled in. One that is not set stays as it is written."""
        text = value if isinstance(value, str) else ""
        filled = _VARIABLE.sub(lambda m: m[0][1:] if m[1] else self.variables.get(m[2]) or m[0], text)
        return encodable(filled).strip()

    def texts(self, value: object) -> list[str]:
        return [text for member in (value if isinstance(value, list) else ()) if (text := self.text(member))]

    def number(self, path: str, problems: list[Problem], within: object = None, least: int = 1) -> int | None:
        value = self.at(path, within)
        if isinstance(value, int | float) and not isinstance(value, bool) and least <= value < 1e15:
            return int(value)
        if value is not None:
            message = f"{path} should be a number from {least} up, not {value!r}; using the default"
            problems.append(Problem(str(self.files[0]), message))
        return None


def read_config(state: Path, environ: Mapping[str, str]) -> OpenClawConfig:
    chosen = environ.get("OPENCLAW_CONFIG_PATH", "").strip()
    usual = next((state / name for name in CONFIGS if (state / name).exists()), state / CONFIGS[0])
    files = [expanded(chosen) if chosen and state == real(default_state()) else usual]
    variables = {**variables_in(state / ".env"), **environ}
    try:
        source = read_text(files[0])
        fields = {} if source is None else _resolved(_parsed(source, files[0]), files, (files[0],))
        if not isinstance(fields, dict):
            raise Unreadable(files[0], "should hold an object")
    except Unreadable as error:
        return OpenClawConfig({}, tuple(files), variables, Problem(error.path, f"{error.cause}; using the defaults"))
    own = mapping(fields.get("env"))
    inline = {name: value for name, value in (own | mapping(own.get("vars"))).items() if isinstance(value, str)}
    return OpenClawConfig(fields, tuple(files), inline | variables)


def parse_json5(text: str) -> Any:
    """Raises ValueError, saying on which line."""
    try:
        return pyjson5.decode(text, _MAX_NESTING)
    except pyjson5.Json5Exception as error:
        cause = re.sub(
            r" near (\d+)", lambda match: f" on line {text.count(chr(10), 0, int(match[1])) + 1}", str(error.message)
        )
        raise ValueError(re.sub(r"\bb'(.*?)'", r"\1", cause)) from error


def _parsed(source: str, file: Path) -> Any:
    try:
        return parse_json5(plain(source)) if plain(source).strip() else {}
    except ValueError as error:
        raise Unreadable(file, f"not valid JSON5: {error}") from error


def _resolved(value: Any, files: list[Path], trail: tuple[Path, ...]) -> Any:
    if isinstance(value, list):
        return [_resolved(inner, files, trail) for inner in value]
    if not isinstance(value, dict):
        return value
    own = {key: _resolved(inner, files, trail) for key, inner in value.items() if key != "$include"}
    if "$include" not in value:
        return own
    merged = None
    for name in value["$include"] if isinstance(value["$include"], list) else [value["$include"]]:
        if not isinstance(name, str) or not name.isprintable():
            raise Unreadable(trail[-1], "$include should name a file, or a list of them")
        files.append(file := real(trail[-1].parent / name))
        if file in trail or len(files) > _MAX_INCLUDES or len(trail) > 10:
            raise Unreadable(trail[-1], f"its $include of {name} goes round in a circle, or too deep")
        if (source := read_text(file)) is None:
            raise Unreadable(trail[-1], f"it includes {name}, which does not exist")
        merged = _merged(merged, _resolved(_parsed(source, file), files, (*trail, file)))
    return _merged(merged, own) if own else merged


def _merged(under: Any, over: Any) -> Any:
    if isinstance(under, dict) and isinstance(over, dict):
        return under | {key: _merged(under.get(key), value) for key, value in over.items()}
    return under + over if isinstance(under, list) and isinstance(over, list) else over
