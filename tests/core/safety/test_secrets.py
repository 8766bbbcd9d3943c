import re
import subprocess
import sys

import pytest

from trimtab.core.safety import secret_context, secrets
from trimtab.core.safety.display import excerpt, shown
from trimtab.core.safety.secret_context import LOOKALIKES
from trimtab.core.safety.secret_rules import RULES
from trimtab.core.safety.secrets import MASK, Masked, find_secrets, mask

# Each secret is between « and ». They are kept apart from the rules, so that dropping a rule does not drop its test.
SAMPLES = [
    "-----BEGIN RSA PRIVATE KEY-----\n«" + "MIIEpAfake" * 5 + "»\n-----END RSA PRIVATE KEY-----",
    "Wallet secret: «[" + ",".join(str(n * 37 % 256) for n in range(64)) + "]»",
    "Releases use «glpat-" + "Fake1" * 4 + "»",
    "redis://cache:«plover»@db.example/0",
    "https://hooks.chat.example/in/«Kd4Wn8Tb2Xr6Lm9Zq3»",
    "路由器密码是 «stork2023»",
    "Backup password: «ab12cd»",
    "Office wifi password: «marigold»",
    'The passphrase is "«short blue teapot»".',
    "The password for the shed camera is «round-blue-teapot».",
    "Calendar app password: «hdnv xplb wmrt qzkf»",
    "Recovery phrase: «" + " ".join(["melon", "cloud", "brick"] * 4) + "»",
    "Security question at the bank: the answer is «Pickles».",
    "Alarm code for the shop is «8812».",
    "export BOARD_TOKEN=«Short-Stork-17»",
    "export BOARD_TOKEN=«storkplovergannetswift7»",
    "The key for the map service, paid yearly, is «4b8d03c6a5e19f2c7a1e»",
    "The portal opens with «Short!Stork»",
    "The safe unlocks if you give it «ShortStork1987».",
    "Panel: 7f3a9c / «Shortstork@2031»",
    "AZURE_PRIMARY_KEY=«Kd4Wn8Tb2Xr6Lm9Zq3Hs7Vc1==»",
    "PROFILE_KEY=«ShortStork2031»",
    "Password for the email address: «Stork2031x»",
    "password: «My_Dog.Rex2019»",
    "password: «Winter=Cold2031»",
    "DB_PASSWORD=«Password123!»",
    "The database password is\n«Stork2031x» and it is long.",
    "SNMP community string: «Short9Stork17»",
    "AK 是 «Kd4Wn8Tb2Xr6Lm9Zq3»",
    "password: «Short17xx**Stork17zz**»",
    "password: «Short9St;orkQz77x»",
    "sshpass -p '«Blue Stork 17!»' ssh pi@nas.example",
    "SMTP_PASS=«hdnv xplb wmrt qzkf»",
    "server.login('me@mail.example', '«hdnvxplbwmrtqzkf»')",
    '"private_key": "-----BEGIN PRIVATE KEY-----\\n«'
    + "\\n".join(["MIIEpAfake" * 5] * 3)
    + '»\\n-----END PRIVATE KEY-----"',
    "password: «Stork2031x», so type «Stork2031x» twice",
    "Ask for «Short!Stork17» at the gate.",
    "Box: 192.0.2.9:22 admin/«storks4471»",
    "supplier: pestle02 / «ShortStork17»",
    "Sign in as marlow / «easel77»",
    "| helper | `«7000000003:" + "Fake2" * 7 + "»` | running |",
    "https://tiles.example/7?sig=«Kd4Wn8Tb2Xr6Lm9Zq3»&zoom=4",
    "Kata sandi router dan printer kantor: «Contoh#Mawar8821»",
    "Jelszó az irodai nyomtatóhoz: «piros-kerti-tulipan»",
    'os.getenv("DB_PASSWORD", "«storks4471»")',
    "| X-Hook-Token | `«_Kd4Wn8Tb2Xr6Lm9Zq3»` |",
    "MAIL_PASSWORD=«hdnvxplbwmrtqzkf»  # without its spaces",
    "Biroja printera parole pirmajā stāvā: «ZilaRoze4417»",
    "Kontori printeri salasõna: «Lilled4417».",
    "Ilmateenuse võti on siin: «Kd4Wn8Tb2Xr6Lm9Zq3Hs7Vc1»",
    "**Password: «Short-Stork-17»** for now",
    "密码：\n«stork2023»",
]


def unmarked(sample):
    return re.sub("[«»]", "", sample)


def found_by(rules, text):
    """Search with only these rules, and past the cache."""
    return secrets._search(text, rules)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample[:30])
def test_the_whole_secret_is_masked_and_nothing_else(sample):
    assert mask(unmarked(sample)) == re.sub("«.*?»", MASK, sample)


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.example[:30])
def test_each_rule_finds_its_example_by_itself_and_no_rule_finds_its_near_miss(rule):
    assert found_by([rule], rule.example) and not find_secrets(rule.near_miss)


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.example[:30])
def test_each_rule_has_a_sample_that_the_other_rules_miss(rule):
    rest = set(RULES) - {rule}
    assert not all(found_by(rest, unmarked(sample)) for sample in SAMPLES)


def test_importing_compiles_no_rule_and_nor_does_clean_prose():
    code = """
import re
from trimtab.core.safety import scanner, secrets
from trimtab.core.safety.threats import search
assert secrets._compiled.cache_info().currsize == search._compiled.cache_info().currsize == 0
compiled, secrets._compiled = [], lambda pattern, *flags: compiled.append(pattern) or re.compile(pattern, *flags)
assert not secrets.has_secret("Use tabs in Makefiles.") and not any("<value>" in pattern for pattern in compiled)"""
    subprocess.run([sys.executable, "-c", code], check=True)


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
        "SIGNING_KEY=" + b"abcdefghijklmnopqrstuvwxyz012345".hex(),
        "Auth token: OAuth2/PKCE",
        "Password policy: 12+chars, rotate every 90d",
        "Pin torch==2.4.1 until 2027.",
    ],
)
def test_talk_about_secrets_is_no_secret(text):
    assert mask(text) == text


@pytest.mark.parametrize("lookalike", LOOKALIKES, ids=lambda lookalike: lookalike.name)
def test_each_lookalike_is_all_that_keeps_its_example_from_being_masked(lookalike, monkeypatch):
    assert not found_by(RULES, lookalike.example)
    monkeypatch.setattr(secret_context, "LOOKALIKES", [other for other in LOOKALIKES if other is not lookalike])
    assert found_by(RULES, lookalike.example)


@pytest.mark.parametrize(
    "text",
    [
        "TRACKER_TOKEN=4hT9qLw2Zx7Rb0Vn...",
        "For example, the password is stork2023",
        "docker run -e DB_PASSWORD=stork2023 postgres",
    ],
)
def test_what_may_be_only_an_example_is_masked_but_is_not_sure(text):
    assert [secret.sure for secret in find_secrets(text)] == [False]


def test_a_strong_password_is_sure_even_where_an_example_could_stand():
    assert [secret.sure for secret in find_secrets("docker run -e DB_PASSWORD=Short-Stork-17 postgres")] == [True]


def test_masks_in_an_editor_are_reversible():
    masked = Masked("Router password: Tall-Heron-42, NAS password: Short-Stork-17")
    assert "Heron" not in masked.text and "Stork" not in masked.text
    assert masked.unmask(masked.text.split(", ")[1]) == "NAS password: Short-Stork-17"


def test_an_excerpt_never_ends_in_half_a_secret():
    assert "Tall" not in excerpt("The router's password is Tall-Heron-42", 32)


def test_escapes_are_spelled_out_and_joiners_are_left():
    assert shown("a\x1b[31mb\u202ec\x9bd") == r"a\x1b[31mb\u202ec\x9bd"
    assert shown("کتاب\u200cها") == "کتاب\u200cها"
