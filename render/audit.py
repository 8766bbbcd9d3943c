"""An audit's causes: each in full, or summed up by rule."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.text import Text

from trimtab.core.audit.causes import Cause
from trimtab.core.domain.findings import Severity
from trimtab.core.domain.skills import SKILL_FILE, SUPPORT
from trimtab.core.safety.scanner import SECRET
from trimtab.core.text.words import count
from trimtab.render.findings import SEVERITY_TONES, place
from trimtab.render.text import Hanging, line, safe

SUMMARY_LINES = 42  # with the closing lines, two screens of 24
_SECRETS = {
    Severity.HIGH: "Revoke each one, and take it out with `trimtab secrets redact ID`.",
    Severity.MEDIUM: "These may be secrets, or only examples.",
}
_MOST_LINES = {Severity.HIGH: SUMMARY_LINES, Severity.MEDIUM: 4, Severity.LOW: 2}
_INDENT, _PLACE_WIDTH = "  ", 22


def short_place(cause: Cause) -> str:
    """The skill's folder, or else the file's name, or else how many places there are."""
    if cause.places[1:]:
        return f"{len(cause.places):,} places"
    return re.sub(rf"/(?:{SKILL_FILE}$|(?:{'|'.join(SUPPORT)})/.*)", "", cause.finding.path).rpartition("/")[2]


def in_full(causes: Sequence[Cause], remarks: Mapping[str, str]) -> RenderableType:
    """`remarks` adds a line to a cause, by its id."""
    rows = []
    for cause in causes:
        finding = cause.finding
        about = safe(f"  {finding.rule} · {finding.id}", "muted")
        rows.append((safe(finding.severity, SEVERITY_TONES[finding.severity]), line(place(finding), "strong") + about))
        others = (line(f"also {place(other)}") for other in cause.places if place(other) != place(finding))
        remark = safe(remarks.get(finding.id, ""), "accent")
        details = safe(finding.message), line(finding.text, "muted"), *others, remark
        rows += [(Text(), detail) for detail in details if detail]
    return Hanging(rows)


class AuditView:
    """In full if that fits, and otherwise a line for each cause, as far as there is room. The worst get it first."""

    def __init__(self, causes: Sequence[Cause], remarks: Mapping[str, str]) -> None:
        self._causes, self._remarks = causes, remarks
        self.summed_up = False

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        whole = in_full(self._causes, self._remarks)
        if len(self._causes) < SUMMARY_LINES and len(console.render_lines(whole, options)) <= SUMMARY_LINES:
            yield whole
            return
        self.summed_up = True
        by_rule: dict[tuple[Severity, str], list[Cause]] = {}
        for cause in self._causes:
            by_rule.setdefault((cause.finding.severity, cause.finding.rule), []).append(cause)
        groups = list(by_rule.values())
        for group, room in zip(groups, _shares(groups), strict=True):
            for row in _rule_lines(group, room):
                row.truncate(options.max_width, overflow="ellipsis")
                yield row


def _shares(groups: Sequence[Sequence[Cause]]) -> list[int]:
    """How many lines each rule gets under its heading. The rules of one level take turns."""
    turns = [
        (group[0].finding.severity.rank, turn, n)
        for n, group in enumerate(groups)
        for turn in range(min(len(group) + bool(_message(group)), _MOST_LINES[group[0].finding.severity]))
    ]
    given = Counter(n for *_, n in sorted(turns)[: max(SUMMARY_LINES - len(groups), 0)])
    return [given[n] for n in range(len(groups))]


def _message(group: Sequence[Cause]) -> str:
    """What is true of all of them."""
    first = group[0].finding
    if first.rule == SECRET:
        return _SECRETS[first.severity]
    return first.message if first.text and all(cause.finding.message == first.message for cause in group) else ""


def _rule_lines(group: Sequence[Cause], room: int) -> Iterator[Text]:
    first, message, places = group[0].finding, _message(group), sum(len(cause.places) for cause in group)
    listed = group[: room - bool(message and room > 1)]
    tally = count(len(group), "value" if first.rule == SECRET else "finding")
    tally += f" in {places:,} places" if places > len(group) else ""
    tally += f", {len(listed):,} shown" if 0 < len(listed) < len(group) else ""
    yield (
        safe(f"{first.severity} ", SEVERITY_TONES[first.severity])
        + safe(first.rule, "strong")
        + safe(f" · {tally}", "muted")
    )
    if message and room > 1:
        yield Text(_INDENT) + line(message)
    for cause in listed:
        finding, where = cause.finding, line(short_place(cause))
        where.truncate(_PLACE_WIDTH, overflow="ellipsis", pad=True)
        yield (
            safe(f"{_INDENT}{finding.id} ", "muted")
            + where
            + Text(" ")
            + line(finding.text if message else finding.message, "muted")
        )
