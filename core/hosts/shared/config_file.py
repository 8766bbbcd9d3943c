"""A host's config, in which Trimtab may change a memory cap. It holds keys, so none of its text is ever shown."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from msgspec import Struct

from trimtab.core.domain.errors import Conflict, Refused
from trimtab.core.hosts.shared.config_text import Keys, Syntax, is_written, spelling, with_value, without_value
from trimtab.core.text.files import BOM


class ConfigFile(Struct, frozen=True):
    path: str
    syntax: Syntax
    caps: frozenset[str]  # the names of the settings that Trimtab may change

    def with_cap(self, source: str, keys: Keys, chars: int) -> str:
        """Raises Refused unless this one value can be changed alone."""
        text = source.removeprefix(BOM)
        with self._safely(f"Set {dotted(keys)} there yourself."):
            if "${" in str(self._values(text).get(keys)):
                raise Refused(f"{dotted(keys)} in {self.path} is set by a variable. Change that variable.")
            edited = with_value(text, self.syntax, keys, str(chars))
            self._verify(text, edited, keys, chars)
        return source.removesuffix(text) + edited

    def reverted(self, before: str, after: str, current: str) -> str:
        """Take a change of a cap out of a config that has changed again, perhaps by being written anew."""
        before, after, text = (version.removeprefix(BOM) for version in (before, after, current))
        with self._safely("Put the earlier cap back yourself."):
            old, new = self._values(before), self._values(after)
            for keys in self._changed_caps(old, new):
                now = self._values(text)
                if text and now.get(keys) == old.get(keys):
                    continue
                if not text or now.get(keys) != new.get(keys):
                    raise Conflict(self.path, _line(keys, now), _line(keys, old))
                if old.get(keys) is None or not is_written(before, self.syntax, keys):
                    edited = without_value(text, self.syntax, _added_for(keys, old, now))
                else:
                    edited = with_value(text, self.syntax, keys, spelling(before, self.syntax, keys))
                self._verify(text, edited, keys, old.get(keys))
                text = edited
        return (BOM if current.startswith(BOM) else "") + text

    def shown(self, before: str, after: str) -> tuple[str, str]:
        """A line for each cap that differs. The file's own lines will not do: a key can share one with a cap."""
        try:
            old, new = self._values(before), self._values(after)
        except (ValueError, RecursionError):
            return "", ""
        changed = self._changed_caps(old, new)
        return "".join(_line(keys, old) for keys in changed), "".join(_line(keys, new) for keys in changed)

    def _values(self, text: str) -> dict[Keys, Any]:
        return dict(_leaves(self.syntax.parse(text), ()))

    def _changed_caps(self, old: dict[Keys, Any], new: dict[Keys, Any]) -> list[Keys]:
        return [keys for keys in old | new if keys and keys[-1] in self.caps and old.get(keys) != new.get(keys)]

    def _verify(self, text: str, edited: str, keys: Keys, wanted: object) -> None:
        """Values are compared as text, because NaN does not equal itself. An empty section on the way may be filled."""
        old, new = self._values(text), self._values(edited)
        others = [
            {way: repr(value) for way, value in values.items() if way != keys and (value or way != keys[: len(way)])}
            for values in (old, new)
        ]
        if new.get(keys) != wanted or others[0] != others[1]:
            raise ValueError("another value would change")

    @contextmanager
    def _safely(self, advice: str) -> Iterator[None]:
        """A parser's own message is left out, because it may quote a key."""
        try:
            yield
        except (ValueError, RecursionError) as error:
            raise Refused(
                f"{self.path} is written in a way that Trimtab cannot edit without touching other settings. {advice}"
            ) from error


def dotted(keys: Keys) -> str:
    return ".".join(map(str, keys))


def _leaves(value: Any, keys: Keys) -> Iterator[tuple[Keys, Any]]:
    if value and isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(inner, (*keys, key))
    else:
        yield keys, value


def _added_for(keys: Keys, old: dict[Keys, Any], now: dict[Keys, Any]) -> Keys:
    """The outermost section that was added for this value and still holds nothing else, or else the value's own key."""
    others = [*old, *(way for way in now if way != keys)]
    sections = (keys[:depth] for depth in range(1, len(keys)))
    return next((section for section in sections if all(way[: len(section)] != section for way in others)), keys)


def _line(keys: Keys, values: dict[Keys, Any]) -> str:
    if (value := values.get(keys)) is None:
        return ""
    return f"{dotted(keys)}: {value if isinstance(value, int | float) else '(not a plain number)'}\n"
