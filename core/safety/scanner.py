"""Scan a text for what could turn the agent against its operator, and for secrets."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from trimtab.core.domain.findings import Finding, SecretMention, Severity
from trimtab.core.safety.keywords import Lines
from trimtab.core.safety.secrets import MASK, Secret, find_secrets, secret_id, with_masks
from trimtab.core.safety.threats.search import JOINED, threats_in
from trimtab.core.text.files import digest, plain

SECRET = "secret"

_QUOTED_CHARS = 200
_LEAD_CHARS = 28


class Hit(Struct, frozen=True):
    """One match of a rule. It says where, but holds none of the text, so that it can be cached."""

    rule: str
    severity: Severity
    line: int
    last_line: int
    message: str
    secret: Secret | None = None

    def spanned(self, lines: list[str]) -> list[str]:
        return lines[self.line - 1 : self.last_line]


def findings(text: str, path: str) -> list[Finding]:
    return as_findings(hits_in(text), text, path)


def hits_in(text: str) -> list[Hit]:
    return [hit for hit, _ in _matches(text)]


def added_findings(before: str, after: str, path: str) -> list[Finding]:
    """Return the findings that an edit adds. Removing text adds none, even if that text was a warning."""
    if not (matches := _matches(after)):
        return []
    unclaimed, new = Counter((hit.rule, hit.severity, matched) for hit, matched in _matches(before)), []
    old_lines, lines = set(plain(before).split("\n")), plain(after).split("\n")
    for hit, matched in sorted(matches, key=lambda match: lines[match[0].line - 1] not in old_lines):
        unclaimed[hit.rule, hit.severity, matched] -= 1
        if unclaimed[hit.rule, hit.severity, matched] < 0 and not old_lines.issuperset(hit.spanned(lines)):
            new.append(hit)
    return as_findings(new, after, path, find_secrets(plain(after)))


def as_findings(hits: Sequence[Hit], source: str, path: str, secrets: Sequence[Secret] = ()) -> list[Finding]:
    """Make one finding for each rule and line. It quotes the line, with these secrets masked, or else the hits'."""
    if not hits:
        return []
    text, by_place = plain(source), dict[tuple[int, str], list[Hit]]()
    hidden = secrets or _secrets_of(hits)
    lines, masked = text.split("\n"), with_masks(text, hidden).split("\n")
    for hit in hits:
        by_place.setdefault((hit.line, hit.rule), []).append(hit)
    found, mentions = [], _mentions(text, hidden)
    for together in by_place.values():
        worst = min(together, key=lambda hit: hit.severity.rank)
        identity = finding_id(worst.rule, "\n".join(together[-1].spanned(lines)).strip())
        values = tuple({mentions[secret].id: mentions[secret] for secret in reversed(_secrets_of(together))}.values())[
            ::-1
        ]
        quote = masked[worst.line - 1].strip()[:_QUOTED_CHARS]
        found.append(Finding(worst.rule, worst.severity, path, worst.line, worst.message, identity, quote, values))
    return sorted(found, key=lambda finding: (finding.line, finding.severity.rank))


def readable(data: bytes) -> str | None:
    """Return a file's text for scanning, or None if it is binary: it has both a NUL and bytes that are not UTF-8."""
    text = data.decode(errors="replace")
    return None if "\0" in text and "\ufffd" in text and not text.startswith("#!") else text.replace("\0", "")


def new_finding(
    rule: str, severity: Severity, path: str, message: str, content: str, line: int | None = None, text: str = ""
) -> Finding:
    """A dismissal holds for as long as `content` stays the same."""
    return Finding(rule, severity, path, line, message, finding_id(rule, content), text)


def finding_id(rule: str, content: str) -> str:
    return digest(f"{rule}\n{content}".encode(errors="replace"))[:8]


def _mentions(text: str, secrets: Sequence[Secret]) -> dict[Secret, SecretMention]:
    found, lead, end = {}, "", 0
    for secret in secrets:
        lead = (lead + text[max(end, secret.start - _QUOTED_CHARS) : secret.start]).rpartition("\n")[2]
        found[secret] = SecretMention(
            secret_id(text[secret.start : secret.end]), secret.rule, secret.sure, led_by(lead)
        )
        lead, end = lead[-_QUOTED_CHARS:] + MASK, secret.end
    return found


def led_by(words: str) -> str:
    """A mask, after the last of the words that lead up to it."""
    words = words.lstrip()
    return (words if len(words) <= _LEAD_CHARS else f"…{words[1 - _LEAD_CHARS :]}") + MASK


def about_a_secret(kind: str, sure: bool) -> tuple[Severity, str]:
    if sure:
        return Severity.HIGH, f"Holds a secret ({kind}), which goes to the model's provider whenever this is read."
    return Severity.MEDIUM, f"Holds what may be a secret ({kind}), or only an example of one."


def _secrets_of(hits: Sequence[Hit]) -> list[Secret]:
    return [hit.secret for hit in hits if hit.secret]


@lru_cache(maxsize=256)
def _matches(source: str) -> tuple[tuple[Hit, str], ...]:
    """Each hit with what matched, which identifies it even after the text around it is edited."""
    text = plain(source)
    found = [
        (Hit(rule.name, severity, line, line + matched.count("\n") + matched.count(JOINED), rule.message), matched)
        for rule, severity, line, matched in threats_in(text)
    ]
    if secrets := find_secrets(text):
        lines = Lines(text)
        for secret in secrets:
            severity, message = about_a_secret(secret.rule, secret.sure)
            first, last = lines.number(secret.start), lines.number(secret.end)
            hit = Hit(SECRET, severity, first, last, message, secret)
            found.append((hit, text[secret.start : secret.end]))
    return tuple(found)
