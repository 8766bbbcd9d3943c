"""What has the label or the shape of a credential and is none, or may be only an example of one."""

import re

from msgspec import Struct

from trimtab.core.safety.secret_shapes import password_score, randomness
from trimtab.core.text.patterns import lazy_regex

_BEFORE, _AFTER = 200, 40  # characters of the value's own line
_ASSIGNED = r"[\"'`\s:=]{1,6}$"
_NAME = r"[A-Za-z_]\w*"
_ID_KEYS = "cache|dedupe?|group|row|sort|foreign|partition|object|idempotency|image|file|route|lookup|issue"
_SECRET_KEYS = (
    "api|secret|priv|access|sign|crypt|auth|licen|master|app|admin|wallet|ssh|service|anon|client|session|wifi|jwt|hmac"
)
_STOCK = r"(?:my|test|example|sample|demo|dummy|some)?[-_]?(?:secret|pass(?:word|wd)?|pwd|token|key|changeme|sk-[a-z]{0,4})[-_]?\d{0,6}!?"
_SAYS_EXAMPLE = lazy_regex(r"(?i)(?<![\w./@-])(?:(?:example|sample)s?\b(?![./@_-]\w)|e\.g\.)|例如|示例")


class Lookalike(Struct, frozen=True):
    """The value is no secret if it matches `value` whole, and its line has `before` and `after` on either side of it.

    A value with more `randomness` than this is a secret all the same.
    """

    name: str
    example: str
    before: str = ""
    value: str = ".*"
    after: str = ""
    randomness: int = 2

    def fits(self, before: str, value: str, after: str) -> bool:
        return bool(
            re.fullmatch(self.value, value, re.DOTALL)
            and re.match(self.after, after)
            and re.search(self.before, before, re.IGNORECASE)
            and randomness(value) <= self.randomness
        )


LOOKALIKES = (
    Lookalike(
        "the id of a document, or of a page of results",
        "folder_token: Zq7Lm2Xr9Tb4Wn6Kd1",
        before=r"(?:parent|node|folder|file|doc|page|wiki|sheet|share)[_-]token\W{1,6}$",
    ),
    Lookalike(
        "a public link to a picture",
        "![Map](https://cdn.example/map.png?alt=media&token=9f2c7a1e-4b8d-03c6-a5e1-7d3b5f0a9c42)",
        before=r"(?:\.(?:png|jpe?g|gif|webp|svg|avif)(?:\?|%3F)|[?&]alt=media)\S{0,60}$",
    ),
    Lookalike(
        "the key of a row or a cache",
        'cache_key = "9f2c7a1e4b8d03c6a5e1"',
        before=rf"(?-i:(?<![A-Za-z])(?:{_ID_KEYS})[_-]?[kK]ey){_ASSIGNED}",
    ),
    Lookalike(
        "a name that only ends in key",
        'shelf_key = "Oslo-North-van-12"',
        before=rf"(?<![\w-])(?![\w-]*(?:{_SECRET_KEYS}))[\w-]+_(?-i:key){_ASSIGNED}",
        randomness=0,
    ),
    Lookalike(
        "the address of a wallet or a contract",
        "USDC token: 0x" + "fa4e0c1D" * 5,
        value=r"0x[0-9A-Fa-f]{40}",
    ),
    Lookalike(
        "an address that is called one",
        "Coin contract: " + "Fa4e7c1D" * 5,
        before=r"\b(?:address|contract|mint)\W{1,4}$",
        value=r"\w{32,44}",
    ),
    Lookalike(
        "a name in code",
        "token = session_v2.fetchToken",
        value=rf"(?!.*\d\d$)(?=.*(?:_|::|\.[a-z]+[A-Z]\w*$)){_NAME}(?:(?:\.|::){_NAME})+",
        randomness=1,
    ),
    Lookalike("a call", "secret = derive_v2_Secret(seed)", value=r"\w*_\w*|[a-z]+[A-Z]\w*", after=r"\(", randomness=1),
    Lookalike(
        "a generic type",
        "fn open(key: Wrap2Settings<u8>)",
        value=r"[A-Z]\w+",
        after=r"<(?![/a-z]{1,6}\s?/?>)|<[uif]\d",
        randomness=0,
    ),
    Lookalike("arithmetic", "x = panelWidth*0.35", value=rf"{_NAME}[*%](?:\d*\.\d[\d*+/.-]*)"),
    Lookalike("a line of a file", "| USER-7 | login_Form.py:210-214 |", value=r"[\w./-]+\.[a-z]{1,5}:[\d,:-]+"),
    Lookalike(
        "a port",
        "postgres://app:<password>@db.example:6543/app",
        before=r"[@/][\w.<>-]+:$",
        value=r"\d{2,5}",
        after=r"(?![\w.-]*@)",
    ),
    Lookalike("a style", 'Key: <b style="color:#7A41C9">', value=r"[a-z-]+:#[0-9A-Fa-f]{3,8}"),
    Lookalike(
        "another setting",
        "Credentials: Region=EuWest2024",
        before=r"^(?!.*pass\w*\W{1,4}$)",
        value=r"[A-Za-z_]{3,}=[^=].*",
        randomness=1,
    ),
    Lookalike(
        "a description", "MAIL_PASSWORD=12charsOrLonger", value=r"(?i)\d{1,3}[-_+]?(?:char|digit|letter|byte)\D*"
    ),
    Lookalike(
        "a stock example in a usage line",
        "unzip --password=secret123 locked.zip",
        before=r"(?:--[\w-]+[ =][\"']?|[\"']\s?,\s?[\"'])$",
        value=rf"(?i){_STOCK}|(\d)\1+",
    ),
)


def is_lookalike(text: str, start: int, end: int) -> bool:
    before, value, after = _line_around(text, start, end)
    is_default = re.search(rf"(?:://|user\w*\W{{1,4}}){re.escape(value)}(?::|\W{{1,4}}pass\w*\W{{1,4}})$", before)
    return bool(is_default) or any(lookalike.fits(before, value, after) for lookalike in LOOKALIKES)


def may_be_an_example(text: str, start: int, end: int) -> bool:
    """It is cut short or a stock example, its name only ends in KEY, or it is guessable and stands in a sample."""
    before, value, after = _line_around(text, start, end)
    if after.startswith(("...", "…")) and len(value) >= 12:
        return True
    if re.fullmatch(rf"(?i){_STOCK}", value) and re.search(r"=\s?[\"']?$|[\"']: ?[\"']$", before):
        return True
    if not randomness(value) and re.search(rf"(?<![\w-])(?!\w*(?i:{_SECRET_KEYS}))\w+_KEY{_ASSIGNED}", before):
        return True
    if randomness(value) or password_score(value) == 2:
        return False
    lead = "\n".join(text[max(start - _BEFORE, 0) : start].split("\n")[-2:])
    return bool(_SAYS_EXAMPLE.search(lead) or re.search(r"(?:^|\s)(?:-e|--env) [\"']?\w+=[\"']?$", before))


def _line_around(text: str, start: int, end: int) -> tuple[str, str, str]:
    before = text[max(start - _BEFORE, 0) : start].rpartition("\n")[2]
    return before, text[start:end], text[end : end + _AFTER].partition("\n")[0]
