"""Where a moved entry can go, and the pointer that it leaves."""

import re
from collections.abc import Collection
from functools import cache
from itertools import takewhile

from trimtab.core.domain.errors import TrimtabError
from trimtab.core.domain.intents import Destination, MoveEntry, Place
from trimtab.core.domain.memory import Entry
from trimtab.core.domain.skills import Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.memory import bank
from trimtab.core.memory.sentences import sentences
from trimtab.core.memory.steps import split_steps
from trimtab.core.safety.secrets import replace_secrets
from trimtab.core.text.files import digest
from trimtab.core.text.words import has_cjk, slug, terms, weight

_LABEL = re.compile(r"\W*([^\n:：]{2,60}?)\**\s?[:：](?!//|\d)")
_FRAMING = re.compile(r"\b(?:how to|steps?|procedure|first)\b|\([^)]*\)", re.IGNORECASE)
_BAN = re.compile(r"\W*(?:never|do not|don't|绝不|禁止|严禁|切勿|不要)(?!.*\b(?:step|skip|this|it)\b)", re.IGNORECASE)
_INDEX_LINE = re.compile(r"(\[[^\]\n]*\]\([^)\n]*\))[\s—–:：-]*")
_POINTER_TITLE = 40
_CANDIDATES = 5


def title_of(text: str) -> str:
    """What the entry is about, in its own words."""
    text = replace_secrets(text, lambda _: "")
    procedure, label = split_steps(text), _LABEL.match(text)
    title = (procedure.title if procedure and not procedure.title.isdecimal() else "") or (label[1] if label else "")
    title = title or re.split(r"[,;，；。\n]|\.\s", re.sub(r"^\d+[.)] ", "", text.lstrip("-*#> \n")))[0]
    title = " ".join(re.sub(r"\([^)]*\)|（[^）]*）|[*#]", "", title).split())
    return title if len(title) <= 60 else title[:60].rsplit(" ", 1)[0]


def topic_for(text: str) -> Destination:
    name = slug(title_of(text), words=3)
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
        if not skill.index_cost:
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


def move(entry: Entry, destination: Destination, snapshot: Snapshot) -> MoveEntry:
    """The intent to move an entry. A skill needs a pointer of its own, and so does a file that memory links to."""
    if destination.place in bank.PLACES and snapshot.bank.linked:
        return MoveEntry(entry, destination, _link(entry, destination, snapshot))
    if destination.place not in (Place.NEW_SKILL, Place.SKILL):
        return MoveEntry(entry, destination)
    skill = snapshot.own_skill(destination.name) if destination.place is Place.SKILL else None
    name, title = skill.name if skill else destination.name, title_of(_meant(entry, snapshot))
    says_more = weight(title) <= _POINTER_TITLE and set(terms(_FRAMING.sub(" ", title))) - set(terms(name))
    pointer = f"{title}: see skill `{name}`." if says_more else f"See skill `{name}`."
    if has_cjk(title):
        pointer = f"{title[:16]}：见 skill `{name}`"
    # A prohibition after the steps must hold when the skill has not been loaded too.
    bans = [part.strip() for part in takewhile(_BAN.match, reversed(sentences(entry.text)[1:]))]
    return MoveEntry(entry, destination, " ".join([pointer, *reversed(bans)]))


def hint_of(link: str) -> str:
    """What an index line says besides its link."""
    return link[match.end() :] if (match := _INDEX_LINE.match(link)) else ""


def _meant(entry: Entry, snapshot: Snapshot) -> str:
    return snapshot.file(entry.target).standalone(entry.text)


def _link(entry: Entry, destination: Destination, snapshot: Snapshot) -> str | None:
    """None if another line leads there already."""
    if any(other != entry and bank.leads_to(snapshot.bank, other.text, destination) for other in snapshot.entries()):
        return None
    if bank.leads_to(snapshot.bank, entry.text, destination) and (own := _INDEX_LINE.match(entry.text)):
        hint = title_of(entry.text[own.end() :])
        cut_short = re.match(rf"{re.escape(hint)} \w", entry.text[own.end() :])
        return own[1] + f" — {hint}" * bool(hint) + "…" * bool(cut_short)
    text = _meant(entry, snapshot)
    return bank.pointer(snapshot.bank, destination, title_of(text) * (destination == topic_for(text)))


def parse_destination(text: str) -> Destination:
    """From the form that a destination prints as: `handoff`, `topic:NAME` and so on."""
    place, _, name = text.strip().partition(":")
    if place.lower() not in list(Place) or bool(name) == (place.lower() in (Place.HANDOFF, Place.USER)):
        raise TrimtabError(
            f"{text!r} is not a destination. Use user, handoff, topic:NAME, skill:NAME or new-skill:NAME."
        )
    return Destination(Place(place.lower()), name.strip())
