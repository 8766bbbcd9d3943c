"""Where a moved entry can go, and the pointer that it leaves."""

import re
from collections.abc import Collection
from functools import cache

from trimtab.core.domain.errors import TrimtabError
from trimtab.core.domain.intents import Destination, MoveEntry, Place
from trimtab.core.domain.memory import Entry
from trimtab.core.domain.skills import Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.memory import bank, cues
from trimtab.core.memory.clauses import Clause, clauses, has_label, joined
from trimtab.core.memory.directives import holds_rule
from trimtab.core.memory.languages import UNKNOWN, language_of
from trimtab.core.memory.sentences import sentences
from trimtab.core.safety.secrets import replace_secrets
from trimtab.core.text.files import digest
from trimtab.core.text.patterns import lazy_regex
from trimtab.core.text.words import has_cjk, slug, terms, weight

_FRAMING = lazy_regex(r"\b(?:how to|steps?|procedure|first)\b|\([^)]{0,200}\)", re.IGNORECASE)
_INDEX_LINE = lazy_regex(r"(\[[^\]\n]*\]\([^)\n]*\))[\s—–:：-]*")
_NOT_IN_TITLE = lazy_regex(r"\((?:[^()]|\([^()]*\)){0,200}\)|（[^）]{0,200}）|[*#`]|^\d+[.)] ")
_AFTER_SUBJECT = lazy_regex(r" (?:is|are|was|were|has|have|at|on|in|via|uses|runs|lives|[a-z]{3,}ed|v?\d[\d.]*)\b")
_TITLE, _GIST = 60, 90  # characters, counting one of an unspaced script as three
_CANDIDATES = 5
# By language: a pointer to a skill, and when to read a skill or a note.
_WORDINGS = {
    "en": ("{title}: load skill `{name}` first.", "Use for “{title}”"),
    "zh": ("{title}：先加载 skill `{name}`。", "涉及“{title}”时使用"),
    "ja": ("{title}：まず skill `{name}` を読む。", "「{title}」のときに使う"),
    "ko": ("{title}: 먼저 skill `{name}` 로드.", "“{title}” 작업 시 사용"),
    "es": ("{title}: cargar antes el skill `{name}`.", "Usar para “{title}”"),
    "pt": ("{title}: carregar antes o skill `{name}`.", "Usar para “{title}”"),
    "fr": ("{title} : charger d'abord le skill `{name}`.", "À utiliser pour « {title} »"),
    "de": ("{title}: zuerst skill `{name}` laden.", "Verwenden für „{title}“"),
    "it": ("{title}: caricare prima lo skill `{name}`.", "Usare per “{title}”"),
    "ru": ("{title}: сначала загрузить skill `{name}`.", "Использовать для «{title}»"),
    "vi": ("{title}: nạp skill `{name}` trước.", "Dùng cho “{title}”"),
    UNKNOWN: ("{title} → skill `{name}`.", "{title}"),
}


def title_of(text: str) -> str:
    """What the entry is about, in its own words: its label, or else how it opens."""
    parts = clauses(replace_secrets(text, lambda _: "").lstrip("-*#> \n"))
    title = _NOT_IN_TITLE.sub("", parts[0].text[:400]) if parts else ""
    return _whole_words(re.sub(r"^(?:In|For|On) (?=\S+$)", "", " ".join(title.split())), _TITLE)


def subject_of(text: str) -> str:
    """The entry's label or, if it opens with a sentence, that sentence's subject."""
    title = title_of(text)
    if has_label(text):
        return title
    subject = _AFTER_SUBJECT.split(re.sub(rf"(?i)^(?:on )?{cues.DATE}\W*", "", title), maxsplit=1)[0]
    return subject if slug(subject) else title


def about(text: str, title: str = "") -> str:
    """Say when to read the entry, then what it holds, in its own language. Hosts cut off a description's end."""
    first, *rest = clauses(replace_secrets(text, lambda _: "")) or [Clause("", "")]
    body = " ".join(joined(rest if first.is_label else [first, *rest]).replace("**", "").split())
    gist = _whole_words(body[: _GIST * 4], _GIST)
    when = _WORDINGS[language_of(text)][1].format(title=title or subject_of(text))
    return f"{when}: {gist}" + ("…" if gist != body else "")


def _whole_words(text: str, most: int) -> str:
    """Shorten the text between words. An unspaced script is cut only at its punctuation."""
    if weight(text) <= most:
        return text
    ends = [match.start() for match in re.finditer(r"[\s，。；、→(（]", text) if match.start()]
    cut = max((end for end in ends if weight(text[:end]) <= most), default=min(ends, default=most))
    return text[:cut].rstrip(",;:")


def topic_for(text: str) -> Destination:
    name = slug(subject_of(text), words=3)
    return Destination(Place.TOPIC, name if name not in ("", "index", "memory") else "notes")


def new_skill_for(text: str, taken: Collection[str]) -> Destination:
    """A skill that does not exist yet. Its name is ASCII whatever the entry's script."""
    title = _FRAMING.sub(" ", title_of(text))
    stem = slug(title, ascii_only=True) if not has_cjk(title) else ""
    if len(stem) >= 4 and "-" not in stem:
        stem += "-steps"
    elif len(stem) < 4:
        words = slug(re.sub(r"[a-z]*\d\w*", " ", text, flags=re.ASCII | re.IGNORECASE), words=2, ascii_only=True)
        stem = f"{words}-steps" if len(words) >= 4 else f"procedure-{digest(text.encode())[:4]}"
    names = (stem if n == 1 else f"{stem}-{n}" for n in range(1, len(taken) + 2))
    return Destination(Place.NEW_SKILL, next(name for name in names if name not in taken))


def skills_about(text: str, snapshot: Snapshot, widely: bool = False) -> list[Skill]:
    """Skills in the index that the entry names, then those named after its title or, `widely`, any of its words."""
    words = set(re.findall(r"[\w.-]+\w", text, re.ASCII))
    subject = set(terms(text if widely else title_of(text)))
    speaks_of_skills = re.search("skill|技能", text, re.IGNORECASE)
    ranked: list[tuple[float, Skill]] = []
    for skill in snapshot.skills:
        if not skill.index.cost:
            continue
        name = _name_terms(skill.name)
        if skill.name in words and ("-" in skill.name or speaks_of_skills):
            ranked.append((2, skill))
        elif name & subject and (widely or (len(name) > 1 and name <= subject)):
            ranked.append((len(name & subject) / len(name), skill))
    return [skill for _, skill in sorted(ranked, key=lambda pair: -pair[0])[:_CANDIDATES]]


@cache
def _name_terms(name: str) -> frozenset[str]:
    return frozenset(terms(name))


def taken_names(snapshot: Snapshot) -> set[str]:
    return {name.lower() for skill in snapshot.skills for name in (skill.name, skill.path.rpartition("/")[2])}


def move(entry: Entry, destination: Destination, snapshot: Snapshot, stays: str = "", described: str = "") -> MoveEntry:
    """The intent to move an entry, leaving the wording that `stays` behind.

    A skill needs a pointer of its own, and so does a file that memory links to.
    """
    meant = snapshot.file(entry.target).standalone(entry.text)
    described = described or ("" if destination.place in (Place.HANDOFF, Place.USER) else about(meant))
    if destination.place in (Place.NEW_SKILL, Place.SKILL):
        skill = snapshot.own_skill(destination.name) if destination.place is Place.SKILL else None
        name = skill.name if skill else destination.name
        lead = "" if f"`{name}`" in stays else _WORDINGS[language_of(meant)][0].format(title=title_of(meant), name=name)
        stays = f"{lead} {stays}".strip()
    elif destination.place in bank.PLACES and snapshot.bank.linked and not stays:
        stays = _link(entry, destination, snapshot, described) or ""
    return MoveEntry(entry, destination, stays or None, described)


def closing_rules(text: str) -> str:
    """The rules after a procedure's first sentence. They must hold even when its skill has not been loaded."""
    return " ".join(sentence.strip() for sentence in sentences(text)[1:] if holds_rule(sentence))


def hint_of(link: str) -> str:
    """What an index line says besides its link."""
    return link[match.end() :] if (match := _INDEX_LINE.match(link)) else ""


def _link(entry: Entry, destination: Destination, snapshot: Snapshot, described: str) -> str | None:
    """The index line that the entry leaves behind, or None if another line leads to the note already."""
    if any(other != entry and bank.leads_to(snapshot.bank, other.text, destination) for other in snapshot.entries()):
        return None
    if bank.leads_to(snapshot.bank, entry.text, destination) and (own := _INDEX_LINE.match(entry.text)):
        hint = title_of(entry.text[own.end() :])
        cut_short = re.match(rf"{re.escape(hint)} \w", entry.text[own.end() :])
        return f"{own[1]} — {hint}{'…' if cut_short else ''}" if hint else own[1]
    return bank.pointer(snapshot.bank, destination, about=described)


def parse_destination(text: str) -> Destination:
    """Read a destination in the form that it prints as: `handoff`, `topic:NAME` and so on."""
    place, _, name = text.strip().partition(":")
    if place.lower() not in list(Place) or bool(name) == (place.lower() in (Place.HANDOFF, Place.USER)):
        forms = "user, handoff, topic:NAME, skill:NAME or new-skill:NAME"
        raise TrimtabError(f"{text!r} is not a destination. Use {forms}.")
    return Destination(Place(place.lower()), name.strip())
