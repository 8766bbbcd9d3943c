"""What makes a description fit for the index, and how one takes the place of another."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from trimtab.core.domain.skills import MAX_DESCRIPTION, Skill
from trimtab.core.safety.display import UNSAFE
from trimtab.core.safety.scanner import findings
from trimtab.core.safety.secrets import MASK, mask
from trimtab.core.skills.frontmatter import SkillText, with_description
from trimtab.core.text.markdown import heading_level
from trimtab.core.text.patterns import lazy_regex
from trimtab.core.text.words import terms

INLINE_SHELL = lazy_regex(r"!`[^`\n]+`")  # a host may run this when it loads the skill, even in the frontmatter
# A host fills these in when it loads SKILL.md, and not when the agent reads another file.
FILLED_IN = lazy_regex(r"\$ARGUMENTS\b|\$\{\w+_SESSION_ID\}|(?<!\S)!`[^`\n]+`")
_SCOPE = "Scope: "
_ENOUGH = 200  # characters, where the host would show more


def room_in(index_view: Callable[[str], str]) -> int:
    """How long a new description should be at most."""
    return min(len(index_view("x" * MAX_DESCRIPTION)), _ENOUGH)


def one_line(text: str) -> str:
    return " ".join(text.split())


def masked_line(skill: Skill, hide: Callable[[str], str] = mask) -> str:
    """Its description in the index. It is masked before it is cut, since half a secret is not recognised."""
    hidden = hide(skill.description)
    return skill.index.description if hidden == skill.description else hidden[: len(skill.index.description)]


def with_masked_lines(skills: Iterable[Skill], hide: Callable[[str], str]) -> list[Skill]:
    return [replace(skill, index=replace(skill.index, description=masked_line(skill, hide))) for skill in skills]


def fault_in(text: str, room: int) -> str | None:
    """The referee of a description that the operator did not write."""
    checks = (
        (not terms(text), "it is empty"),
        (not is_plain(text), "it is not one line of plain text"),
        (len(text) > room, f"it has {len(text):,} characters, and there is room for {room:,}"),
        (findings(text, ""), "the scanner objects to it"),
    )
    return next((fault for fails, fault in checks if fails), None)


def is_plain(text: str) -> bool:
    """A host may run a command in backticks when it loads the skill."""
    return len(text.splitlines()) <= 1 and not (INLINE_SHELL.search(text) or MASK in text or UNSAFE.search(text))


def described(text: SkillText, description: str) -> SkillText:
    """The skill with another description. The old one opens the body, unless its words are in the skill already.

    Once the original is there, a line that took its place is a draft. It is added only if it has words of its own.
    """
    old, body = one_line(text.description), text.body
    first = next((line for line in body.split("\n") if line.strip() and heading_level(line) != 1), "")
    is_draft = first.startswith(_SCOPE) and set(terms(old)) <= set(terms(f"{description} {body}"))
    if old not in one_line(f"{description} {body}") and not is_draft:
        body = with_lead(body, f"{_SCOPE}{old}")
    return replace(text, header=with_description(text.header, description), body=body)


def with_lead(body: str, paragraph: str) -> str:
    """The paragraph goes under the title, or else first."""
    rest = body.lstrip("\n")
    blank = body[: len(body) - len(rest)]
    if heading_level(rest) != 1:
        return f"{blank}{paragraph}\n\n{rest}"
    title, _, rest = rest.partition("\n")
    return f"{blank}{title}\n\n{paragraph}\n" + (rest if rest.startswith("\n") else f"\n{rest}")
