"""Regular expressions that compile when they are first used, so that importing a module stays cheap."""

import re
from typing import cast


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self._pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> object:
        value = getattr(re.compile(self._pattern, self._flags), name)
        setattr(self, name, value)  # so later calls go straight to the compiled pattern
        return value


def lazy_regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Stands in for `re.compile`. Call the result's own methods, since the functions of `re` do not accept it."""
    return cast("re.Pattern[str]", _LazyPattern(pattern, flags))
