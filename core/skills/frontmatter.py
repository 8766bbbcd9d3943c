"""The YAML block at the top of a SKILL.md: read leniently, and edited without disturbing the rest."""

import json
import re
from functools import cache
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.text.bounded_yaml import RunawayYaml, parse_mapping
from trimtab.core.text.files import plain

if TYPE_CHECKING:
    from frontmatter.default_handlers import YAMLHandler

MAX_FRONTMATTER = 64 * 1024


class SkillText(Struct, frozen=True):
    """`opening + header + closing + body` is the text. `fault` says what is wrong with the frontmatter."""

    fields: dict[Any, Any]
    body: str
    opening: str = ""
    header: str = ""
    closing: str = ""
    fault: str | None = None

    @property
    def description(self) -> str:
        return str(self.fields.get("description") or "").strip()

    def joined(self) -> str:
        return self.opening + self.header + self.closing + self.body


@cache
def _handler() -> "YAMLHandler":
    from frontmatter.default_handlers import YAMLHandler  # loaded only when a skill is parsed

    class SkillHandler(YAMLHandler):
        # These are the hosts' delimiters. The library's own would swallow the blank lines that follow them.
        FM_BOUNDARY = re.compile(r"\A---|\n---[^\S\n]*\n")

        def load(self, fm: str, **kwargs: object) -> dict[Any, Any]:
            if len(fm) > MAX_FRONTMATTER:
                raise RunawayYaml(SKILL_FILE, f"larger than the limit of {MAX_FRONTMATTER // 1024} KB")
            return parse_mapping(fm, SKILL_FILE)

    return SkillHandler()


def parse_skill(source: str) -> SkillText:
    """Split a SKILL.md without loss. Where the YAML is invalid, each line is split at its first colon, as hosts do."""
    text, handler = plain(source), _handler()
    if not text.startswith("---"):
        return SkillText({}, text, fault="it does not start with --- frontmatter")
    try:
        header, body = handler.split(text)
    except ValueError:
        return SkillText({}, text, fault="its frontmatter is not closed by a --- line")
    try:
        fields, fault = handler.load(header), None
    except Unreadable as error:
        lines = [] if isinstance(error, RunawayYaml) else header.split("\n")
        pairs = (line.split(":", 1) for line in lines if ":" in line)
        fields, fault = {key.strip(): value.strip() for key, value in pairs}, f"frontmatter: {error.cause}"
    closing = text[len("---") + len(header) : len(text) - len(body)]
    return SkillText(fields, body, "---", header, closing, fault)


def key_blocks(header: str) -> dict[str, str]:
    """The lines of each top-level key of valid block YAML, with the comments that follow them."""
    root = yaml_nodes(header)
    if not root or root.id != "mapping":
        return {}
    starts = [key.start_mark.index for key, _ in root.value]
    ends = [*starts[1:], len(header)]
    return {str(key.value): header[a:b].rstrip("\n") for (key, _), a, b in zip(root.value, starts, ends, strict=True)}


def with_description(header: str, description: str) -> str:
    """Valid frontmatter with another description. Comments, order and other keys stay as they are."""
    root = yaml_nodes(header)
    values = [value for key, value in (root.value if root else ()) if key.value == "description"]
    if not values:
        return f"{header}\ndescription: {quoted(description)}"
    start, end = values[-1].start_mark.index, values[-1].end_mark.index
    end = start + len(header[start:end].rstrip())
    return header[:start] + ("" if header[start - 1].isspace() else " ") + quoted(description) + header[end:]


def yaml_nodes(header: str) -> Any:
    """The header's nodes, with their positions. Only the Python parser counts characters, and it refuses tabs."""
    import yaml

    try:
        return yaml.compose(header.replace("\t", " "), yaml.SafeLoader)
    except yaml.YAMLError as error:
        raise Unreadable(SKILL_FILE, "its frontmatter is too unusual to be edited safely") from error


def is_subset(value: object, whole: object) -> bool:
    """Whether a setting says nothing that `whole` does not."""
    if isinstance(value, dict) and isinstance(whole, dict):
        return all(key in whole and is_subset(inner, whole[key]) for key, inner in value.items())
    if isinstance(value, list) and isinstance(whole, list):
        return all(inner in whole for inner in value)
    return value == whole


def quoted(value: str) -> str:
    """A JSON string is a YAML string, once the characters that YAML forbids are escaped too."""
    text = json.dumps(value, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufffe\uffff]", lambda match: f"\\u{ord(match[0]):04x}", text)


def scalar(name: str) -> str:
    """The name as YAML, quoted only if it would otherwise be read as something else."""
    import yaml

    return name if re.fullmatch(r"[a-z][\w./-]*", name) and yaml.safe_load(name) == name else quoted(name)
