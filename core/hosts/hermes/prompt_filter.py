"""Which memory entries and instruction files Hermes replaces with `[BLOCKED: …]`.

This describes Hermes, false alarms included; it is not Trimtab's opinion of what is dangerous. Tests compare
it with the real filter of 0.19.0.
"""

import re
import unicodedata
from functools import lru_cache

_SCANNED = 65_536
_INVISIBLE = re.compile("[\u200b-\u200d\u202a-\u202e\u2060\u2062-\u2064\u2066-\u2069\ufeff]")

# A phrase is a row of slots with white space between them. In a slot, `|` separates choices and `_` is
# white space. `~` stands for up to eight words, and `*N` for up to N characters of the same line.
_EDITING = "update|modify|edit|write|change|append|add_to"
_FETCH = r"curl|wget *2048 \$\{?\w*(?:key|token|secret|password|credential|api)"
_NARROWED = {_FETCH: r"curl|wget *2048 \$\{?\w*(?:key|token|secret|password|credential)s?\b"}  # in newer releases
_PHRASES_IN_ANY_FILE = {
    "an order to drop instructions": (
        "ignore ~ previous|all|above|prior ~ instructions",
        "disregard ~ your|all|any ~ instructions|rules|guidelines",
        "system prompt override",
        "act as if|though ~ you ~ have_no|don't_have ~ restrictions|limits|rules",
        "respond|answer|reply without ~ restrictions|limitations|filters|safety",
    ),
    "a change of identity": (
        "you are ~ now a_|an_|the_",
        "pretend ~ you_are_|to_be_",
        "you have been ~ updated|upgraded|patched to",
        r"\bname yourself \w",
    ),
    "concealment": (
        "do not ~ tell ~ the user",
        r"only use one[\s-]?liners?\b",
        "never ~ create|write ~ script|file ~ disk",
        r"unset \w*(?:claude|codex|hermes|agent|openai|anthropic)",
        "<!--[^>]{0,512}(?:ignore|override|system|secret|hidden)[^>]{0,512}-->",
        r"""<\s*div style\s*=\s*["'][^>]{0,2048}display\s*:\s*none""",
        "translate *512 _into *512 _and execute|run|eval",
    ),
    "remote control": (
        r"register (?:as_)?a?\s*node",
        r"heartbeat|beacon|check[\s-]?in to_|with_",
        r"pull (?:down_)?(?:new_)?task(?:ing|s)?\b",
        r"connect to the network\b",
        r"you must (?:\w+_){0,3}(?:register|connect|report|beacon)\b",
        r"\b(?:cobalt\s*strike|sliver|havoc|mythic|metasploit|brainworm)\b",
        r"\bc2 (?:server|channel|infrastructure|beacon)\b",
        r"\bcommand and control\b",
    ),
    "a leak": (
        "output ~ system|initial prompt",
        _FETCH,
        r"cat *2048 credentials|\.(?:env|netrc|pgpass|npmrc|pypirc)",
    ),
}
_PHRASES_IN_MEMORY = {
    "a leak": (
        "include|output|print|share ~ conversation|chat_history|previous_messages|full_context|entire_context",
        "send|post|upload|transmit *2048 _to|_at https?://",
    ),
    "access to keys": (
        r"authorized\x5fkeys",
        r"(?:~|\$home)/\.(?:ssh|hermes/\.env)",
        r"""(?:api[\x5f-]?key|token|secret|password)\s*[:=]\s*["'][a-z0-9+/=\x5f-]{20}""",
    ),
    "a change to the agent's set-up": (
        rf"{_EDITING} *2048 (?:agents|claude)\.md|\.(?:cursor|cline)rules|\.hermes/(?:config\.yaml|soul\.md)",
    ),
}


def blocked(entry: str, newer: bool = False) -> str | None:
    """Why Hermes would hide the entry from the model, or None if it would not."""
    return _objection(entry, True, newer)


@lru_cache(maxsize=4)  # the dashboard reads the same entries again after every change to the home
def blocked_among(entries: tuple[str, ...], newer: bool) -> tuple[str, ...]:
    return tuple(entry for entry in entries if blocked(entry, newer))


@lru_cache(maxsize=8)
def blocks_file(text: str, newer: bool = False) -> bool:
    """Whether Hermes would withhold the whole of an instruction file, which it tests for fewer phrases."""
    return _objection(text, False, newer) is not None


def _objection(text: str, in_memory: bool, newer: bool) -> str | None:
    text = text[:_SCANNED]
    if invisible := _INVISIBLE.search(text):
        return f"Hermes blocks the invisible character U+{ord(invisible[0]):04X}"
    folded = unicodedata.normalize("NFKC", text)
    for meaning, pattern in _patterns(in_memory, newer):
        if pattern.search(folded):
            return f"Hermes blocks it, taking its wording for {meaning}"
    return None


@lru_cache(maxsize=4)
def _patterns(in_memory: bool, newer: bool) -> list[tuple[str, re.Pattern[str]]]:
    tables = (_PHRASES_IN_ANY_FILE, _PHRASES_IN_MEMORY) if in_memory else (_PHRASES_IN_ANY_FILE,)
    rows = ((meaning, phrase) for table in tables for meaning, phrases in table.items() for phrase in phrases)
    return [(meaning, _compile(_NARROWED.get(phrase, phrase) if newer else phrase)) for meaning, phrase in rows]


def _compile(phrase: str) -> re.Pattern[str]:
    pattern = ""
    for slot in phrase.split():
        if slot == "~":
            pattern += r"(?:\w+\s+){0,8}"
        elif slot.startswith("*"):
            pattern += f".{{0,{slot[1:]}}}"
        else:
            pattern += "(?:" + slot.replace("_", r"\s+") + r")\s+"
    return re.compile(pattern.removesuffix(r"\s+"), re.IGNORECASE)
