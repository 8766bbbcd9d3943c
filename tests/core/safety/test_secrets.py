import pytest

from trimtab.core.safety.display import excerpt, shown
from trimtab.core.safety.secret_rules import RULES
from trimtab.core.safety.secrets import Masked, find_secrets, mask


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.example[:30])
def test_each_rule_has_an_example_that_is_found_and_a_near_miss_that_is_not(rule):
    assert find_secrets(rule.example) and not find_secrets(rule.near_miss)


@pytest.mark.parametrize(
    "text",
    [
        "The API key is in $OPENAI_API_KEY; never print it.",
        "GitHub token lives in ~/.config/gh/hosts.yml and expires after 90 days.",
        "Set max_tokens=4096; the token limit is 128000.",
        "SSH key: id_ed25519. Password login is disabled.",
        "User runs Qwen2.5-Coder-32B-Instruct on an RTX-4090 with Ubuntu-24.04.",
        "The Drive folder id is 1A2b3C4d5E6f7G8h9I0jKlMnOpQ.",
        "Admin panel is at https://admin.example.com:8443/login.",
        "密码放在 1Password 里，不要写进笔记。",
        "Login as deploy on host web-prod-01 with the key in the agent.",
        "Pin torch==2.4.1 until 2027.",
    ],
)
def test_talk_about_secrets_is_no_secret(text):
    assert mask(text) == text


def test_masks_in_an_editor_are_reversible():
    masked = Masked("Router password: Tall-Heron-42, NAS password: Short-Stork-17")
    assert "Heron" not in masked.text and "Stork" not in masked.text
    assert masked.unmask(masked.text.split(", ")[1]) == "NAS password: Short-Stork-17"


def test_an_excerpt_never_ends_in_half_a_secret():
    assert "Tall" not in excerpt("The router's password is Tall-Heron-42", 32)


def test_escapes_are_spelled_out_and_joiners_are_left():
    assert shown("a\x1b[31mb\u202ec\x9bd") == r"a\x1b[31mb\u202ec\x9bd"
    assert shown("کتاب\u200cها") == "کتاب\u200cها"
