"""A host's config, in which Trimtab may change a few settings. It holds keys, so none of its text is ever shown."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from msgspec import Struct

from trimtab.core.domain.errors import Conflict, Refused
from trimtab.core.hosts.shared.config_list import names_in, with_names
from trimtab.core.hosts.shared.config_text import (
    Keys,
    Syntax,
    is_written,
    spelling,
    value_at,
    with_value,
    without_value,
)
from trimtab.core.text.files import BOM
from trimtab.core.text.three_way import revert_lines

Values = dict[Keys, Any]  # by the way to each
ANY_NAME = "*"


class ConfigFile(Struct, frozen=True):
    """A list of names is handled as if each name were a setting under it, which is true or else missing."""

    path: str
    syntax: Syntax
    settings: tuple[Keys, ...] = ()  # how the ways to the values that Trimtab may change end
    words: tuple[str, ...] = ()  # the texts that those can hold. No other is ever shown
    name_list: Keys = ()  # the way to a list of names that Trimtab may change

    def with_values(self, source: str, wanted: Values) -> str:
        """Raises Refused unless these values can be changed alone. None takes a name off the list."""
        text = source.removeprefix(BOM)
        first = next(iter(wanted))
        with self._safely(f"Set {dotted(self.name_list if self._is_name(first) else first)} there yourself."):
            values = self._values(text)
            edited = self._with_names(text, wanted)
            for keys in (keys for keys in wanted if not self._is_name(keys)):
                if "${" in str(values.get(keys)):
                    raise Refused(f"{dotted(keys)} in {self.path} is set by a variable. Change that variable.")
                edited = with_value(edited, self.syntax, keys, self.syntax.spell(wanted[keys]))
            self._verify(text, edited, wanted)
        return source.removesuffix(text) + edited

    def reverted(self, before: str, after: str, current: str) -> str:
        """Take a change out of a config that has changed again, perhaps by being written anew."""
        before, after, text = (version.removeprefix(BOM) for version in (before, after, current))
        with self._safely("Put the earlier setting back yourself."):
            old, new, now = map(self._values, (before, after, text))
            wanted = {keys: old.get(keys) for keys in self._changed(old, new) if not text or _differ(keys, now, old)}
            for keys in wanted:
                if not text or _differ(keys, now, new):
                    raise Conflict(self.path, self._line(keys, now), self._line(keys, old))
            edited = self._put_back(text, before, wanted)
            self._verify(text, edited, wanted)
            with suppress(Conflict, ValueError):  # where it works, going by lines brings the spelling back too
                by_lines = revert_lines(self.path, before, after, text)
                self._verify(text, by_lines, wanted)
                edited = by_lines
        return (BOM if current.startswith(BOM) else "") + edited

    def shown(self, before: str, after: str) -> tuple[str, str]:
        """A line for each setting that differs. The file's own lines will not do: a key can share one with it."""
        try:
            old, new = self._values(before), self._values(after)
        except (ValueError, RecursionError):
            return "", ""
        changed = self._changed(old, new)
        return "".join(self._line(keys, old) for keys in changed), "".join(self._line(keys, new) for keys in changed)

    def _put_back(self, text: str, before: str, wanted: Values) -> str:
        """What the change added goes, with any section that holds nothing else."""
        old, text = self._values(before), self._with_names(text, wanted)
        for keys in (keys for keys in wanted if not self._is_name(keys)):
            if wanted[keys] is None or not is_written(before, self.syntax, keys):
                text = without_value(text, self.syntax, _added_for(keys, old, self._values(text)))
            else:
                text = with_value(text, self.syntax, keys, spelling(before, self.syntax, keys))
        if any(map(self._is_name, wanted)) and not is_written(before, self.syntax, self.name_list):
            now = self._values(text)
            if not any(map(self._is_name, now)):
                text = without_value(text, self.syntax, _added_for(self.name_list, old, now))
        return text

    def _with_names(self, text: str, wanted: Values) -> str:
        names = {str(keys[-1]): bool(value) for keys, value in wanted.items() if self._is_name(keys)}
        return with_names(text, self.syntax, self.name_list, names) if names else text

    def _is_name(self, keys: Keys) -> bool:
        return bool(self.name_list) and keys[:-1] == self.name_list

    def _values(self, text: str) -> Values:
        parsed = self.syntax.parse(text)
        values = dict(_leaves(parsed, ()))
        if self.name_list and isinstance(listed := value_at(parsed, self.name_list), list | str):
            values = {keys: value for keys, value in values.items() if keys[: len(self.name_list)] != self.name_list}
            names: Values = {(*self.name_list, name): True for name in names_in(listed)}
            values |= names or {self.name_list: None}
        return values

    def _changed(self, old: Values, new: Values) -> list[Keys]:
        ours = (keys for keys in old | new if self._is_name(keys) or any(_ends(keys, end) for end in self.settings))
        return [keys for keys in ours if _differ(keys, old, new)]

    def _verify(self, text: str, edited: str, wanted: Values) -> None:
        """Values are compared as text, because NaN does not equal itself. An empty section on the way may be filled."""
        old, new = self._values(text), self._values(edited)
        sections = {keys[:depth] for keys in wanted for depth in range(len(keys))}
        others = [
            {way: repr(value) for way, value in values.items() if way not in wanted and (value or way not in sections)}
            for values in (old, new)
        ]
        if any(_differ(keys, new, wanted) for keys in wanted) or others[0] != others[1]:
            raise ValueError("another value would change")

    def _line(self, keys: Keys, values: Values) -> str:
        if (value := values.get(keys)) is None:
            return ""
        if self._is_name(keys):
            return f"{dotted(self.name_list)}: {keys[-1]}\n"
        is_plain = isinstance(value, int | float) or value in self.words
        return f"{dotted(keys)}: {self.syntax.spell(value) if is_plain else '(not a plain value)'}\n"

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


def _differ(keys: Keys, these: Mapping[Keys, Any], those: Mapping[Keys, Any]) -> bool:
    return these.get(keys) != those.get(keys)


def _ends(keys: Keys, end: Keys) -> bool:
    tail = keys[-len(end) :]
    return len(tail) == len(end) and all(wanted in (key, ANY_NAME) for key, wanted in zip(tail, end, strict=True))


def _leaves(value: Any, keys: Keys) -> Iterator[tuple[Keys, Any]]:
    if value and isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(inner, (*keys, key))
    else:
        yield keys, value


def _added_for(keys: Keys, old: Values, now: Values) -> Keys:
    """The outermost section that was added for this value and still holds nothing else, or else the value's own key."""
    others = [*old, *(way for way in now if way != keys)]
    sections = (keys[:depth] for depth in range(1, len(keys)))
    return next((section for section in sections if all(way[: len(section)] != section for way in others)), keys)
