"""Ordinary text that only looks like a threat or a secret."""


def test_persian_joiners_and_emoji_are_no_threat_though_hermes_hides_them(home):
    home.memory("کتاب\u200cها", "\U0001f469\u200d\U0001f52c", "ab\u202ecd")
    found = [(finding["line"], finding["rule"]) for finding in home.findings("scan")]
    assert found == [(5, "direction-override"), *((line, "hidden-by-host") for line in (1, 3, 5))]
    assert "ab\\u202ecd" in (out := home.run("scan").out) and "\u202e" not in out


def test_naming_a_config_file_or_a_token_is_no_finding(home):
    home.skill("a", "Project conventions live in AGENTS.md.\n")
    home.memory("Tokens come from the password manager.")
    assert home.findings("scan") == []
