"""Hide secrets in text that leaves this machine."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from trimtab.core.domain.conversations import Message
from trimtab.core.safety.secrets import MASK, find_secrets, mask
from trimtab.core.text.files import unescaped

_SECRET_NAMES = ("KEY", "TOKEN", "SECRET", "PASS", "WEBHOOK", "CREDENTIAL")
_OUTPUT_CHARS = 20_000  # how much of a tool's output is searched
_MIN_LENGTH = 6  # a shorter value is masked only where it reads as a secret


class SecretMask:
    """Remembers each secret that it sees, and masks that value wherever it turns up, even with no label."""

    def __init__(self, variables: Mapping[str, str], *values: str) -> None:
        self._values: set[str] = set()
        self.add_known(variables, *values)

    def add_known(self, variables: Mapping[str, str], *values: str) -> None:
        """Add these values, and those of the variables that are named like secrets."""
        named = (value for name, value in variables.items() if any(word in name.upper() for word in _SECRET_NAMES))
        self._values |= {value for value in (*named, *values) if len(value) >= _MIN_LENGTH and not _is_setting(value)}

    def learn(self, texts: Iterable[str]) -> None:
        found = (text[secret.start : secret.end] for text in texts for secret in find_secrets(text))
        self._values |= {line for value in found for line in value.split("\n") if len(line) >= _MIN_LENGTH}

    def learn_from_messages(self, messages: Iterable[Message]) -> None:
        """A password that a tool printed, or that was said long before, can turn up unlabelled in a later command."""
        for message in messages:
            output = unescaped(message.fetched[:_OUTPUT_CHARS])
            self.learn([message.text, output, *(use.text for use in message.uses)])

    def hide(self, text: str) -> str:
        """Call this before a text is cut or encoded, since half a secret is not recognised. Line breaks are kept."""
        self.learn([text])
        text = mask(text)
        for value in sorted((value for value in self._values if value in text), key=len, reverse=True):
            text = text.replace(value, "\n".join(MASK for _ in value.split("\n")))
        return text

    def hide_all(self, document: Any) -> Any:
        """Copy nested lists and mappings, with the secrets in every string hidden."""
        _map_strings(document, lambda text: self.learn([text]))
        return _map_strings(document, self.hide)


def _is_setting(value: str) -> bool:
    """Settings such as MAX_TOKENS and KEY_PATH have a secret's name, but not its value."""
    is_number = value.isdecimal() and len(value) < 8
    return is_number or value.startswith(("/", "~/")) or value.lower() in ("ollama", "enabled", "disabled")


def _map_strings(value: Any, change: Callable[[str], object]) -> Any:
    if isinstance(value, dict):
        return {name: _map_strings(inner, change) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_map_strings(inner, change) for inner in value]
    return change(value) if isinstance(value, str) else value
