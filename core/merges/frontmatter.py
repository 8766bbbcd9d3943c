"""The survivor's frontmatter after a merge."""

import re
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from trimtab.core.skills.frontmatter import SkillText, is_subset, key_blocks
from trimtab.core.text.words import terms

_IDENTITY = frozenset({"name", "description", "version", "author", "license"})
_NEVER_TAKEN = _IDENTITY | {"platforms", "environments", "metadata"}  # these decide whether a host shows the skill
_ACTIVE_METADATA = r"\b(?:requires|fallback|config|install|always)"


def merged_header(survivor: SkillText, absorbed: Sequence[SkillText]) -> SkillText:
    """Take over the settings that the survivor lacks. The rest stay with the original, in the archive."""
    header, own = survivor.header, set(key_blocks(survivor.header))
    for key, block in (pair for text in absorbed for pair in key_blocks(text.header).items()):
        if key not in own and key not in _NEVER_TAKEN and not re.search(r"(?<!\S)[&*]\w", block):
            header += f"\n{block}"
            own.add(key)
    return replace(survivor, header=header)


def header_notes(name: str, absorbed: SkillText, merged: SkillText, index_view: Callable[[str], str]) -> Iterator[str]:
    """What the operator should know about a skill's frontmatter that the merged one does not have."""
    left = [
        f"`{key}`"
        for key, block in key_blocks(absorbed.header).items()
        if key not in {*_IDENTITY, "tags"} and not is_subset(absorbed.fields.get(key), merged.fields.get(key))
        if key != "metadata" or re.search(_ACTIVE_METADATA, block)
    ]
    if left:
        yield f"{name}'s own {', '.join(left)} will be only in the archive."
    seen = set(terms(f"{merged.fields.get('name', '')} {index_view(merged.description)}"))
    own = terms(name), terms(index_view(absorbed.description))
    if all(len(seen.intersection(words)) * 2 < len(set(words)) for words in own if words):
        yield f"The description says little of what {name} is for. Write one that is true of both."
