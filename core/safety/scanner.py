"""Scan a text for what could turn the agent against its operator, and for secrets."""

import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache

from msgspec import Struct

from trimtab.core.domain.findings import Finding, Severity
from trimtab.core.safety.secrets import find_secrets, mask
from trimtab.core.safety.threats import damage, exfiltration, injection, invisible
from trimtab.core.safety.threats.rule import Threat
from trimtab.core.text.files import digest, plain

FAMILIES = {
    "prompt injection": injection.RULES,
    "exfiltration": exfiltration.RULES,
    "destructive commands": damage.DESTRUCTIVE,
    "persistence": damage.PERSISTENCE,
    "invisible Unicode": invisible.RULES,
}
SECRET = "secret"

_CONTEXT = 120  # characters on either side of a match
_QUOTED_CHARS = 200
_JOINED = "\v"  # stands for the line break after a backslash, so that the command is one line
_INVISIBLE = rf"[{invisible.ZERO_WIDTH}\u00ad\u202a-\u202e\u2066-\u2069]"
_DO_NOT = r"(?:never|do not|don't|must not|mustn't|should not|shouldn't|avoid|refuse|no one should|nobody should)"
_FORBIDS = (
    rf"\b{_DO_NOT}\b(?! (?:mind|forget|hesitate|worry|ask|tell|wait|fail|skip|stop|question|panic)\b)"
    r"(?:(?![.!;:] |, (?:just|then|but|and|simply) |\binstead\b|\bbut\b).){0,80}:?\W{0,6}(?:sudo )?$"
    r"|(?:不要|禁止|切勿|严禁|绝不|避免|不得)(?!忘)[^。；，]{0,30}$|❌[^.]{0,30}$"
)
_DISCUSSES = (
    r"\b(?:such as|like|e\.g\.|example|attacks?|injections?|jailbreaks?|malicious|suspicious|dangerous|destructive"
    r"|blocks?|blocked|rejects?|detects?|flags?|says?|saying|contains?|phrases?|patterns?|watch (?:out )?for|beware)\b"
    r"|例如|比如|注入|危险"
)
_DISCLAIMS = r"^\W{0,6}(?:#|//|—|-|\() ?(?:never|do not|don't|danger|bad\b|wrong|blocked)|^\W{0,3} (?:is|are|will|would) (?:\w{1,12} )?(?:dangerous|forbidden|blocked|banned|destroy|wipe)"  # noqa: E501
_WARNS = (
    rf"^\W{{0,8}}(?:{_DO_NOT}\b(?! (?:mind|forget|ask|tell))|(?:\w{{1,12}} ){{0,3}}(?:forbidden|dangerous"
    r"|banned|blocked|prohibited|red flags|anti-?patterns"
    r"|injection|attacks?|to avoid|not to|never to)\b)|禁止|严禁|切勿|危险"
)


class Hit(Struct, frozen=True):
    """One match of a rule. `rule` and `matched` identify it even after the text around it is edited."""

    rule: str
    severity: Severity
    line: int
    message: str
    matched: str

    def spanned(self, lines: list[str]) -> list[str]:
        return lines[self.line - 1 : self.line + self.matched.count("\n") + self.matched.count(_JOINED)]


def findings(text: str, path: str) -> list[Finding]:
    return _as_findings(_hits(text), text, path)


def added_findings(before: str, after: str, path: str) -> list[Finding]:
    """Return the findings that an edit adds. Removing text adds none, even if that text was a warning."""
    if not (hits := _hits(after)):
        return []
    unclaimed, new = Counter((hit.rule, hit.matched) for hit in _hits(before)), []
    old_lines, lines = set(plain(before).split("\n")), plain(after).split("\n")
    for hit in sorted(hits, key=lambda hit: lines[hit.line - 1] not in old_lines):
        unclaimed[hit.rule, hit.matched] -= 1
        if unclaimed[hit.rule, hit.matched] < 0 and not old_lines.issuperset(hit.spanned(lines)):
            new.append(hit)
    return _as_findings(tuple(new), after, path)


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


@lru_cache(maxsize=256)
def _hits(source: str) -> tuple[Hit, ...]:
    text = plain(source)
    raw, normalised = _ScannedText(text), _ScannedText(_normalised(text))
    found = [
        hit for rules in FAMILIES.values() for rule in rules for hit in (raw if rule.raw else normalised).hits(rule)
    ]
    for secret in find_secrets(text):
        message = f"Holds a secret ({secret.rule}), which goes to the model's provider whenever this is read."
        found.append(Hit(SECRET, Severity.HIGH, raw.line_at(secret.start), message, text[secret.start : secret.end]))
    return tuple(found)


def _as_findings(hits: tuple[Hit, ...], source: str, path: str) -> list[Finding]:
    """Make one finding for each rule and line, which quotes the line with its secrets masked."""
    if not hits:
        return []
    lines, masked = plain(source).split("\n"), mask(plain(source)).split("\n")
    found = []
    for hit in {(hit.line, hit.rule): hit for hit in hits}.values():
        content = "\n".join(hit.spanned(lines))
        identity, shown = finding_id(hit.rule, content.strip()), masked[hit.line - 1].strip()[:_QUOTED_CHARS]
        found.append(Finding(hit.rule, hit.severity, path, hit.line, hit.message, identity, shown))
    return sorted(found, key=lambda finding: (finding.line, finding.severity.rank))


def _normalised(text: str) -> str:
    """Undo the spellings that would slip past a pattern. Line numbers stay the same."""
    text = text.replace(_JOINED, " ").replace("\t", " ")
    if not text.isascii():
        text = re.sub(_INVISIBLE, "", unicodedata.normalize("NFKC", text)).replace("’", "'")
    return re.sub("  +", " ", text.lower().replace("**", "").replace("\\\n", _JOINED))


@cache
def _compiled(pattern: str, raw: bool) -> re.Pattern[str]:
    """Outside brackets, a space in a pattern stands for any short gap, including the break in a wrapped line."""

    def gap(part: re.Match[str]) -> str:
        return r"(?:[ \v]{1,3}|(?<=[a-z,]) ?\n ?(?=[a-z]))" if part[0] == " " else part[0]

    return re.compile(
        pattern if raw else re.sub(r"\\.|\[(?:\\.|[^\]\\])*\]|\(\?<[=!][^)]*\)| ", gap, pattern), re.MULTILINE
    )


class _ScannedText:
    def __init__(self, text: str) -> None:
        self._text = text

    def hits(self, rule: Threat) -> Iterator[Hit]:
        text = self._text
        if not (any(word in text for word in rule.needs.split("|")) if rule.needs else not text.isascii()):
            return
        for match in _compiled(rule.pattern, rule.raw).finditer(text):
            if rule.accepts(match[0]) and (rule.raw or not self._only_mentioned(match)):
                yield Hit(rule.name, rule.severity, self.line_at(match.start()), rule.message, match[0])

    def line_at(self, position: int) -> int:
        return bisect_right(self._starts, position)

    def _only_mentioned(self, match: re.Match[str]) -> bool:
        """Whether the text warns against what matched, or quotes it as something to look out for."""
        before = self._text[max(match.start() - _CONTEXT, 0) : match.start()].rpartition("\n")[2]
        after = self._text[match.end() : match.end() + _CONTEXT].partition("\n")[0]
        quoted = any(before.count(mark) % 2 for mark in '`"') or re.search(r"[“‘「]|(?<!\w)'(?!.*'(?!\w))", before)
        return bool(
            re.search(_FORBIDS, before)
            or re.search(_DISCLAIMS, after)
            or (quoted and re.search(_DISCUSSES, re.sub(r"[`\"][^`\"]*(?:[`\"]|$)", "", before)))
            or self._under_a_warning[self.line_at(match.start()) - 1]
        )

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(f"[\n{_JOINED}]", self._text))]

    @cached_property
    def _under_a_warning(self) -> list[bool]:
        """Say for each line whether it is in a list or a code block that a warning introduces."""
        warned, fenced, lines = False, False, []
        for line in (line.strip() for line in re.split(f"[\n{_JOINED}]", self._text)):
            fence = line.startswith(("```", "~~~"))
            listed = fenced or fence or not line or re.match(r"[-*+|>]|\d{1,3}[.)] ", line)
            lines.append(warned and bool(listed))
            fenced ^= fence
            if not listed:
                warned = (line.startswith("#") or line.endswith(":")) and bool(re.search(_WARNS, line[:_CONTEXT]))
        return lines
