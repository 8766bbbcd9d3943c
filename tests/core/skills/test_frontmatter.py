"""A SKILL.md is split without loss, whatever is wrong with it."""

import subprocess
import sys

import pytest

from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.text.files import plain

ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(7))


@pytest.mark.parametrize(
    ("source", "fields", "fault"),
    [
        ("---\n# why\nname: a\n---  \n\n\nBody\n---\nMore\n", {"name": "a"}, None),
        ("\ufeff---\r\nname: a\r\n---\r\nBody\r\n", {"name": "a"}, None),
        ("--- # note\nname: a\n---\n", {"name": "a"}, None),
        ("---\n---\nBody\n", {}, None),
        ("Body\n---\nname: a\n---\n", {}, "does not start with"),
        ("---\nname: a\n---", {}, "not closed"),
        ("---\nname: a: b\n---\n", {"name": "a: b"}, "not valid YAML on line 2"),
        (f"---\nname: {'a' * 70_000}\n---\n", {}, "64 KB"),
        (f"---\nname: {'[' * 32}{']' * 32}\n---\n", {}, "more than 32 deep"),
        (f"---\n{ALIASES}---\n", {}, "aliases expand"),
    ],
    ids=["rules", "windows", "comment", "empty", "none", "unclosed", "invalid", "large", "deep", "aliases"],
)
def test_a_skill_is_split_without_loss_and_its_fault_is_named(source, fields, fault):
    text = parse_skill(source)
    assert (text.joined(), text.fields) == (plain(source), fields)
    assert fault in text.fault if fault else text.fault is None


def test_no_yaml_library_is_loaded_until_a_skill_is_parsed():
    code = "import sys, trimtab.core.skills.checks; print(*sys.modules)"
    assert not {"yaml", "frontmatter"} & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
