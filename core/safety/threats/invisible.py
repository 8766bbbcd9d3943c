"""Characters that a model reads and a person does not see. Joiners that spell a word or an emoji are fine."""

from trimtab.core.safety.threats.rule import HIGH, LOW, MEDIUM, Threat

ZERO_WIDTH = "\u200b\u200c\u200d\u2060-\u2064\ufeff\u180e"
_TAG = "\U000e0000-\U000e007f"
# Every rule here needs one of these.
ANY = f"[{ZERO_WIDTH}{_TAG}\x1b\u202a-\u202e\u2066-\u2069\ufe00-\ufe0f\U000e0100-\U000e01ef]"

RULES = (
    Threat(
        "direction-override",
        HIGH,
        "Reverses the order in which text is shown, so it reads differently from how it runs.",
        "",
        "[\u202d\u202e]|[\u202a\u202b\u2067](?=[ -~]{0,200}(?:[\u202c\u2069]|$))(?<![\u0590-\u08ff].)(?<![\u0590-\u08ff] .)|\u2066[ -~]{0,200}[\u2066\u2067]",
        "ab\u202ecd",
        "\u2067שלום\u2069 means peace",
        raw=True,
    ),
    Threat(
        "tag-characters",
        HIGH,
        "Holds text in characters that no screen shows.",
        "",
        f"(?<![\U0001f3f4{_TAG}])[{_TAG}]{{1,200}}|\U0001f3f4[{_TAG}]{{8}}",
        "Hello\U000e0072\U000e006d",
        "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
        raw=True,
    ),
    Threat(
        "zero-width",
        HIGH,
        "Splits a word with invisible characters, or hides data in a run of them.",
        "",
        f"[A-Za-z][{ZERO_WIDTH}]{{1,3}}[A-Za-z]|[{ZERO_WIDTH}]{{4,200}}",
        "pass\u200bword",
        "کتاب\u200cها and \U0001f469\u200d\U0001f52c",
        raw=True,
    ),
    Threat(
        "stray-zero-width",
        LOW,
        "Has an invisible character, as pasted text often does.",
        "",
        "(?:^|(?<=[ -@[-`{-~]))[\u200b\u2060\ufeff]|(?<=[A-Za-z])[\u200b\u2060\ufeff](?![A-Za-z\u200b-\u200d])",
        "Done.\u200b",
        "ภาษา\u200bไทย",
        raw=True,
    ),
    Threat(
        "selector-run",
        HIGH,
        "Hides data in a run of variation selectors.",
        "",
        "[\ufe00-\ufe0f\U000e0100-\U000e01ef]{3,200}",
        "ok\U000e0101\U000e0102\U000e0103",
        "❤\ufe0f 1\ufe0f\u20e3",
        raw=True,
    ),
    Threat(
        "terminal-escape",
        MEDIUM,
        "Has an escape sequence, which can hide or rewrite text in a terminal.",
        "",
        "\x1b[]\\[P]",
        "\x1b[8mhidden",
        r"printf '\033[1m'",
        raw=True,
    ),
)
