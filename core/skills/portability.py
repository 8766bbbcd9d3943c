"""Where a skill departs from the agentskills.io format. This matters only if it is taken to another agent."""

import re
from collections.abc import Callable

from msgspec import Struct

from trimtab.core.domain.skills import Skill
from trimtab.core.skills.frontmatter import SkillText
from trimtab.core.text.files import BOM

_STANDARD_KEYS = frozenset({"name", "description", "license", "compatibility", "metadata", "allowed-tools"})
_MAX_LINES = 500


class PortabilityRule(Struct, frozen=True):
    name: str
    is_broken: Callable[[Skill, SkillText, str], object]  # given the skill, its parsed text and its source
    message: str


def _maps_to_strings(value: object) -> bool:
    return isinstance(value, dict) and all(isinstance(inner, str) for inner in value.values())


PORTABILITY_RULES = (
    PortabilityRule(
        "name-format",
        lambda skill, *_: len(skill.name) > 64 or not re.fullmatch(r"[a-z0-9]+(?:-[a-z0-9]+)*", skill.name),
        "A portable name is up to 64 lowercase letters and digits, with single hyphens between them.",
    ),
    PortabilityRule(
        "name-unlike-folder",
        lambda skill, *_: skill.name != skill.folder.name,
        "The name differs from the folder's, so tools disagree on what to call it.",
    ),
    PortabilityRule(
        "extra-keys",
        lambda _, text, __: text.fields.keys() - _STANDARD_KEYS,
        "It has top-level keys that the format does not define. They belong under `metadata`.",
    ),
    PortabilityRule(
        "metadata-shape",
        lambda _, text, __: not _maps_to_strings(text.fields.get("metadata", {})),
        "The format's `metadata` maps strings to strings.",
    ),
    PortabilityRule(
        "allowed-tools-shape",
        lambda _, text, __: not isinstance(text.fields.get("allowed-tools", ""), str),
        "The format's `allowed-tools` is one string with spaces between the tools.",
    ),
    PortabilityRule(
        "compatibility-length",
        lambda _, text, __: not 1 <= len(str(text.fields.get("compatibility", "-") or "")) <= 500,
        "`compatibility` should have 1 to 500 characters.",
    ),
    PortabilityRule(
        "flow-yaml",
        lambda _, text, __: re.search(r"^\s*[\w-]+:\s+[\[{]", text.header, re.MULTILINE),
        "The reference validator rejects YAML in [brackets] or {braces}.",
    ),
    PortabilityRule(
        "bom", lambda _, __, source: source.startswith(BOM), "The reference validator rejects a byte order mark."
    ),
    PortabilityRule(
        "many-lines",
        lambda _, text, __: text.body.count("\n") > _MAX_LINES,
        "It is over 500 lines. Detail can go to references/.",
    ),
)
