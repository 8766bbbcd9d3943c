"""What makes a description fit for the index, and how one takes the place of another."""

from collections.abc import Callable

from msgspec.structs import replace

from trimtab.core.domain.skills import MAX_DESCRIPTION
from trimtab.core.skills.frontmatter import SkillText, with_description
from trimtab.core.text.markdown import heading_level
from trimtab.core.text.patterns import lazy_regex

INLINE_SHELL = lazy_regex(r"!`[^`\n]+`")  # a host may run this when it loads the skill, even in the frontmatter
_ENOUGH = 200  # characters, where the host would show more


def room_in(index_view: Callable[[str], str]) -> int:
    """How long a new description should be at most."""
    return min(len(index_view("x" * MAX_DESCRIPTION)), _ENOUGH)


def one_line(text: str) -> str:
    return " ".join(text.split())


def described(text: SkillText, description: str) -> SkillText:
    """The skill with another description. The old one opens the body, unless its words are in the skill already."""
    old, body = one_line(text.description), text.body
    if old not in one_line(f"{description} {body}"):
        body = with_lead(body, f"Scope: {old}")
    return replace(text, header=with_description(text.header, description), body=body)


def with_lead(body: str, paragraph: str) -> str:
    """The paragraph goes under the title, or else first."""
    rest = body.lstrip("\n")
    blank = body[: len(body) - len(rest)]
    if heading_level(rest) != 1:
        return f"{blank}{paragraph}\n\n{rest}"
    title, _, rest = rest.partition("\n")
    return f"{blank}{title}\n\n{paragraph}\n" + (rest if rest.startswith("\n") else f"\n{rest}")
