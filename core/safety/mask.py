"""Hide secrets in text that leaves this machine."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from trimtab.core.domain.conversations import Message
from trimtab.core.safety.secrets import MASK, find_secrets, mask
from trimtab.core.text.files import unescaped

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASS|WEBHOOK|CREDENTIAL", re.IGNORECASE)
_OVERHEARD = 20_000  # characters of a tool's output
_SHORTEST = 6  # a shorter value is masked only where it reads as a secret


class SecretMask:
    """A value that was marked as a secret once is masked wherever it turns up, marked or not."""

    def __init__(self, variables: Mapping[str, str], *values: str) -> None:
        self._values: set[str] = set()
        self.know(variables, *values)

    def know(self, variables: Mapping[str, str], *values: str) -> None:
        named = (value for name, value in variables.items() if _SECRET_NAME.search(name))
        self._values |= {value for value in (*named, *values) if len(value) >= _SHORTEST and not _plain(value)}

    def learn(self, texts: Iterable[str]) -> None:
        found = (text[one.start : one.end] for text in texts for one in find_secrets(text))
        self._values |= {line for value in found for line in value.split("\n") if len(line) >= _SHORTEST}

    def overhear(self, messages: Iterable[Message]) -> None:
        """A password that a tool printed, or that was said long before, turns up bare in a later command."""
        for message in messages:
            self.learn([message.text, unescaped(message.fetched[:_OVERHEARD]), *(use.text for use in message.uses)])

    def hide(self, text: str) -> str:
        """Do this before a text is cut or encoded, since half a secret is not recognised. Its lines stay as many."""
        self.learn([text])
        text = mask(text)
        for value in sorted((value for value in self._values if value in text), key=len, reverse=True):
            text = text.replace(value, "\n".join(MASK for _ in value.split("\n")))
        return text

    def over(self, document: Any) -> Any:
        """The same lists and mappings, with every string hidden."""
        _mapped(document, lambda text: self.learn([text]))
        return _mapped(document, self.hide)


def _plain(value: str) -> bool:
    """Settings such as MAX_TOKENS and KEY_PATH have a secret's name, but not its value."""
    return (
        value.lower() in ("ollama", "enabled", "disabled")
        or value.startswith(("/", "~/"))
        or (value.isdecimal() and len(value) < 8)
    )


def _mapped(value: Any, change: Callable[[str], object]) -> Any:
    if isinstance(value, dict):
        return {name: _mapped(inner, change) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_mapped(inner, change) for inner in value]
    return change(value) if isinstance(value, str) else value
