"""Look settings up in config.yaml, with the managed file laid over it and its variables filled in."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.snapshot import Problem
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.shared.variables import variables_in
from trimtab.core.text.bounded_yaml import parse_mapping
from trimtab.core.text.files import MAX_TEXT_BYTES, plain, read_bytes, read_text

DEFAULT = "Hermes default"


def environment(home: Path) -> dict[str, str]:
    """The home's .env, if it can be read, overrides the process's variables."""
    return {**os.environ, "HERMES_HOME": str(home), **variables_in(home / ".env")}


class Reader:
    def __init__(self, home: Path, problems: list[Problem]) -> None:
        self.home = home
        self._problems = problems
        self.readable = True
        self.own = self._load(home / layout.CONFIG, layout.CONFIG)
        managed = Path(os.environ.get("HERMES_MANAGED_DIR") or "/etc/hermes") / layout.CONFIG
        self._layers = ((str(managed), self._load(managed, str(managed))), (layout.CONFIG, self.own))

    def section(self, data: Mapping[str, Any], name: str, shown: str = layout.CONFIG) -> Mapping[str, Any]:
        section = data.get(name) or {}
        if isinstance(section, dict):
            return section
        self.report(shown, f"`{name}` should be a mapping; using Hermes's defaults for it")
        return {}

    def flag(self, section: str, key: str) -> bool:
        value, source = self.find(section, key)
        return bool(value) if source else True

    def number(self, section: str, key: str, default: int, least: int = 1) -> tuple[int, str]:
        value, source = self.find(section, key)
        if not source:
            return default, DEFAULT if self.readable else f"{DEFAULT}, assumed"
        digits = re.fullmatch(r"\s*([0-9]{1,12})(?:\.0*)?\s*", self.expand(str(value)))
        if digits and int(digits[1]) >= least:
            return int(digits[1]), source
        self.report(
            source, f"{section}.{key} should be a whole number from {least} up, not {value!r}; assuming {default:,}"
        )
        return default, f"{DEFAULT}, assumed"

    def expand(self, text: str, bare: bool = False) -> str:
        """Fill in `${VAR}`, and `$VAR` if `bare`."""
        if "$" not in text:
            return text
        try:
            read_bytes(self.home / ".env", MAX_TEXT_BYTES)
        except Unreadable as error:
            self.report(".env", error.cause)
        values = environment(self.home)
        pattern = r"\$\{(\w+)\}|\$(\w+)" if bare else r"\$\{(\w+)\}"
        return re.sub(pattern, lambda match: values.get(match[match.lastindex or 1]) or match[0], text)

    def find(self, section: str, key: str) -> tuple[object, str]:
        for source, data in self._layers:
            value = self.section(data, section, source).get(key)
            if value is not None:
                return value, source
        return None, ""

    def merged(self, name: str) -> Any:
        """A top-level setting, with the managed file's laid over it."""
        managed, own = (data.get(name) for _, data in self._layers)
        return {**own, **managed} if isinstance(own, dict) and isinstance(managed, dict) else managed or own

    def _load(self, path: Path, shown: str) -> dict[str, Any]:
        try:
            return parse_mapping(plain(read_text(path) or ""), path, loops=True)
        except Unreadable as error:
            self.readable = False
            self.report(shown, f"{error.cause}; assuming Hermes's defaults")
            return {}

    def report(self, path: str, message: str) -> None:
        if (problem := Problem(path, message)) not in self._problems:
            self._problems.append(problem)
