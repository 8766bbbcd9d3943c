"""The survivor's frontmatter after a merge."""

import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from trimtab.core.domain.skills import MAX_DESCRIPTION
from trimtab.core.skills.frontmatter import SkillText, is_subset, key_blocks, with_description
from trimtab.core.text.words import has_cjk, terms

# These decide whether a host shows the skill at all, so they are never taken over.
_NEVER_TAKEN = frozenset(
    {"name", "description", "platforms", "environments", "metadata", "version", "author", "license"}
)
_MAX_LEAD = 24  # of the few characters that the model sees, the most that an absorbed name may take


def merged_header(
    survivor: SkillText, absorbed: Sequence[tuple[str, SkillText]], index_view: Callable[[str], str]
) -> SkillText:
    """Take over the settings that the survivor lacks, and record as comments those that it cannot take."""
    description = _description(survivor, absorbed, index_view)
    header = survivor.header if description == survivor.description else with_description(survivor.header, description)
    own = key_blocks(header)
    for name, text in absorbed:
        remarks = [line for line in text.header.split("\n") if line.startswith("#")]
        for key, block in key_blocks(text.header).items():
            if key not in own and key not in _NEVER_TAKEN and not re.search(r"(?<!\S)[&*]\w", block):
                header += f"\n{block}"
                own[key] = block
            elif key == "description" and _single_line(text.description) in description:
                continue
            elif not is_subset(text.fields.get(key), survivor.fields.get(key)) or "#" in block:
                remarks += block.split("\n")
        written = header
        for line in dict.fromkeys(remarks):
            if line.strip() and not line.startswith("#"):
                header += f"\n# merged: {line}"
            elif line.strip() and line not in written:
                header += f"\n# merged from {_single_line(name)}: {line}"
    return replace(survivor, header=header)


def _description(
    survivor: SkillText, absorbed: Sequence[tuple[str, SkillText]], index_view: Callable[[str], str]
) -> str:
    """The model picks a skill by the start of its description, so a job that isn't named there leads it."""
    description = _single_line(survivor.description)
    for _, text in absorbed:
        addition = _single_line(text.description)
        if set(terms(addition)) <= set(terms(description)):
            continue
        ended = description.endswith((".", "。", "!", "?"))
        stop = "" if ended else "。" if has_cjk(description) else "."
        also = "另：" if has_cjk(addition) else " Also: "
        longer = f"{description}{stop}{also}{addition}" if description else addition
        if len(longer) <= MAX_DESCRIPTION - _MAX_LEAD - 2:
            description = longer
    lead: list[str] = []
    for name, text in absorbed:
        seen = set(terms(f"{survivor.fields.get('name', '')} {' '.join(lead)} {index_view(description)}"))
        words = [word for word in re.split(r"[\W_]+", name) if terms(word)]
        missing = [word for word in words if not set(terms(word)) <= seen]
        purpose = set(terms(index_view(text.description)))
        if len(missing) * 2 > len(words) and len(purpose & seen) * 2 < max(len(purpose), 1):
            lead += [
                word for index, word in enumerate(missing) if len(" ".join(lead + missing[: index + 1])) <= _MAX_LEAD
            ]
    led = f"{' '.join(lead).capitalize()}: {description}" if lead else description
    return survivor.description if led == _single_line(survivor.description) or len(led) > MAX_DESCRIPTION else led


def _single_line(text: str) -> str:
    return " ".join(text.split())
