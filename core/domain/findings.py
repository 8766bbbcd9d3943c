"""Something that a scan, an audit or a check has found."""

from enum import StrEnum

from msgspec import Struct


class Severity(StrEnum):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"

    @property
    def rank(self) -> int:
        """0 for the worst."""
        return list(Severity).index(self)


class Finding(Struct, frozen=True):
    """`id` stands for the rule and the content, wherever that moves to. A dismissal goes by it."""

    rule: str
    severity: Severity
    path: str
    line: int | None
    message: str
    id: str = ""
    text: str = ""  # the line, with secrets masked
