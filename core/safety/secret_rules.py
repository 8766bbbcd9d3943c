"""What counts as a credential. Most have no known prefix, so most rules weigh a label against a value."""

import re
from collections.abc import Callable

from msgspec import Struct

from trimtab.core.safety.secret_labels import CODE, KEY, LOGIN, PASSWORD, PHRASE, START, WEAK_KEY
from trimtab.core.safety.secret_shapes import is_reference, password_score, randomness
from trimtab.core.text.stop_words import STOP_WORDS

_VALUE = r"(?<![!#-&*+\-./0-9?-Z^_a-z~])(?P<value>_?[A-Za-z0-9][!#-&*+\-./0-9:=?-Z^_a-z~]{2,400})"
_IS = r"""["'`*)）\s]{0,4}(?:[:=：→]|->|=>|(?:is|was|ist|est|es|è|é|to)\b(?:\ now)?:?|[是为為は]|改[成为])?[\s*"'`“「]{0,4}"""
_SAME_SENTENCE = r"(?:(?![.;]\s)[^\n。；]){0,70}?"
HARMLESS_LABEL = (
    r"(?:\b(?:id|uuid|guid|commit|sha[\w-]*|hash|checksum|fingerprint|digest|folder|sheet|public|pubkey|serial"
    r"|model|item|named|called|entry|profile|ssid|network|region|host|branch|version)|_id|appid|编号|编码)"
    r"(?: key)?(?: is)?\W{0,4}$"
)
# These words describe a password, as in "the password is required", and are not one.
_DESCRIPTION = (
    r"(?i)\w*(?:ed|ing|ly|ble|less|ive)|none|null|true|false|empty|blank|same|unknown|unset|optional|default|weak|strong"
    r"|long|short|kept|hidden|sent|known|private|elsewhere|ask|never|string|str|text|prompt|env|auth|only|set|reset"
    r"|wrong|valid|invalid|\w*(?:vault|warden|keychain|keepass|manager|pass)\w*"
)
_PRODUCT = r"(?i)\d\.\d|\d+[BbKkGg](?![a-z])|-v?\d{1,2}-|^(?:gpt|claude|llama|qwen|iphone|thinkpad|macbook|poweredge|optiplex|ubuntu|debian|windows|rtx)"
# A word in which a letter meets a digit or a symbol. No value without one has a `randomness` or a `password_score`.
_MIXED = r"[0-9!#$%&*?^@](?:(?<=\d)(?:(?<=[A-Za-z].)|(?<=[A-Za-z][^\sA-Za-z0-9].)|[^\sA-Za-z0-9]?[A-Za-z])|(?<=\w\D)[!#$%&*?^@]*(?:\w|(?<=\d.)))"

_PREFIXES = "sk|sk_live|rk_live|ghp|gho|ghu|ghs|ghr|github_pat|glpat|xoxa|xoxb|xoxp|xoxr|xoxs|hf|npm|tvly|ntn|gsk|xai"
_CLAUSE_END = r"(?=[`\"']?(?:[.,;。，]?\s*$|[.,;。，]\s))"
_WORD = r"[^\s\d!-&(-,./:-@\[-`{-~一-鿿]{1,30}"
# A label in a language that no rule lists: some words, none of them a common English one, and then a colon.
_AFTER_ANY_LABEL = (
    rf"(?:^[-*\s]{{0,6}}|[.;,] )(?:(?!(?:{'|'.join(sorted(word for word in STOP_WORDS if len(word) > 2))}|of|id)\b)"
    rf"{_WORD} ){{1,12}}{_WORD} ?[:：] [`\"']?{_VALUE}{_CLAUSE_END}"
)
_COLON_AND_VALUE = r"[:：] [`\"']?(?=[\w.-]{7})[A-Za-z_.-]{0,60}\d"


class SecretRule(Struct, frozen=True):
    """`pattern` captures a `value`, which counts if `accepts` says so.

    The pattern is slow, so it is tried only at the labels that it starts with, or else on lines that have one of the
    `words`, and only where the small pattern in `needs` matches too. With neither labels nor words, `needs` goes over
    the whole text, so start it with a rare character. A rule that is not `sure` finds what may be a secret.
    """

    name: str
    pattern: str
    accepts: Callable[[str], object]
    example: str
    near_miss: str
    needs: str = ""
    words: str = ""  # in lower case, with | between them
    sure: bool = True


def _literal(value: str) -> bool:
    return not is_reference(value)


def _strong(value: str) -> bool:
    return _literal(value) and (randomness(value) > 0 or password_score(value) == 2)


def _issued(value: str) -> bool:
    return bool(re.search(r"\d", value)) and not re.search("x{6}|X{6}|(?i:your[-_]|[-_]here$)", value)


def _is_a_title(value: str) -> bool:
    """As in the address of an article."""
    return len(re.findall(r"(?<![^-_])[a-z]{2,}(?![^-_])", value)) >= 3


def _shaped_like_one(value: str) -> bool:
    """A word with digits after it, or a random mix of both cases. A hash has only one case."""
    if re.fullmatch(r"[A-Z][a-z]{3,}\d{3,}", value):
        return not re.search(_PRODUCT, value)
    return len(value) >= 20 and randomness(value) == 2 and value not in (value.lower(), value.upper())


def _passphrase(value: str) -> bool:
    words = value.split("-")
    ends = words[0], words[-1]
    return len(words) >= 3 and not any(word in STOP_WORDS or re.fullmatch(_DESCRIPTION, word) for word in ends)


def _unlike_a_product(value: str) -> bool:
    """Model and product names mix case and digits too, but seldom with symbols or several words."""
    words = re.findall(r"[A-Z]?[a-z]{3,}", value)
    if re.search(r"[!#$%&*]|@\d{4}", value):
        return True
    invented = value != value.lower() or (len(words) >= 3 and value[-2:].isdigit())
    return len(words) >= 2 and invented and not re.search(_PRODUCT, value)


def _invented(value: str) -> bool:
    return _literal(value) and password_score(value) == 2 and _unlike_a_product(value)


def _simple_password(value: str) -> bool:
    shaped = len(value) >= 7 and not value.isupper() and re.search(r"\d{2}", value)
    return bool(shaped and password_score(value)) and _literal(value) and not re.search(_PRODUCT, value)


RULES = (
    SecretRule(
        "private key",
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:\s|\\[nr])*+(?P<value>(?:[A-Za-z0-9+/=\s]|\\[nr]){40,}+)",
        bool,
        "-----BEGIN PRIVATE KEY-----\n" + "MIIEvQfake" * 5 + "\n-----END PRIVATE KEY-----",
        "The file starts with -----BEGIN PRIVATE KEY-----.",
        needs=r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[A-Za-z0-9+/=\s\\]*",
    ),
    SecretRule(
        "wallet key",
        rf"{KEY}[\"'`*\s]{{0,4}}(?:[:=：]|is|是)[\"'`*\s]{{0,4}}(?P<value>0x[0-9a-f]{{64}}|\[(?:\d{{1,3}}, ?){{63}}\d{{1,3}}\])(?!\w)",
        lambda value: len(set(value)) > 6,
        'SIGNING_KEY="0x' + "fa4e0c1d" * 8 + '"',
        'SIGNING_KEY="0x' + "0" * 64 + '"',
        needs=r"0x|\[\d",
    ),
    SecretRule(
        "provider key",
        rf"{START}(?P<value>(?-i:(?:{_PREFIXES})[-_][\w-]{{16,}}"
        r"|AKIA[A-Z0-9]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{4,}))",
        _issued,
        "Deploys use ghp_" + "Fake0" * 5,
        "Use sk-learn-compatible-estimators only.",
        words="|".join(f"{prefix}-|{prefix}_" for prefix in _PREFIXES.split("|")) + "|akia|aiza|eyj",
    ),
    SecretRule(
        "bot token",
        rf"{START}(?:bot)?(?P<value>\d{{8,10}}:[\w-]{{33,}})",
        _issued,
        "The helper runs as 7000000002:" + "Fake0" * 7,
        "It was logged at 1767225600:ok.",
        needs=r":(?<=\d{8}:)",
    ),
    SecretRule(
        "password",
        r"(?:://[^\s/:@]{0,80}:(?=[^\s/]{3,200}@)|(?:\bcurl\b[^\n]{0,200}? (?:-u|--user) ['\"]?[\w.@-]{1,80}:)"
        r"|\bsshpass -p ?['\"]?|\bmysql\w* [^\n]{0,80}?(?<= )-p(?=\S))(?P<value>[^\s/'\"]{3,200}(?=@)|[^\s/@'\"]{3,200})",
        _literal,
        "postgres://report:heron@db.example/app",
        "postgres://report:${DB_PASSWORD}@db.example/app",
        needs=r"@|(?i:curl|sshpass|mysql)",
        words="://|curl|sshpass|mysql",
    ),
    SecretRule(
        "password",
        r"""(?:\.login\(["'][^"'\n]{1,80}["'], ?["']|\becho ["']?(?=[^\n|]{4,80}\| ?sudo -S\b))(?P<value>[^\s"']{6,80})["' ]""",
        lambda value: _literal(value) and (password_score(value) or re.fullmatch(r"[a-z]{16}", value)),
        "echo 'Tall!Heron' | sudo -S apt update",
        "server.login('me@mail.example', 'password')",
        words=".login(|sudo -s",
    ),
    SecretRule(
        "key in a URL",
        r"[?&](?:\w{0,12}(?:key|token|secret|sig|signature|auth|pass|pwd)|k)=(?P<value>[\w-]{12,200})(?![\w-]|/\w)",
        lambda value: _strong(value) or re.fullmatch(r"[0-9a-f-]{32,}", value),
        "https://maps.example/tiles?sig=Zq7Lm2Xr9Tb4Wn6Kd1",
        "https://maps.example/tiles?key=YOUR_API_KEY_HERE",
        words="key=|token=|secret=|sig=|signature=|auth=|pass=|pwd=|?k=|&k=",
        needs=r"[?&]\w{1,21}=[\w-]{12}",
    ),
    SecretRule(
        "key in a URL",
        r"(?:hooks?(?![a-z])|/push/|(?<![a-z])ping\.|/private-)[^\s]{0,120}?/(?P<value>[\w-]{12,200})(?![\w-]|/\w)",
        lambda value: (_strong(value) and not _is_a_title(value)) or re.fullmatch(r"[0-9a-f-]{32,}", value),
        "https://hooks.chat.example/in/Zq7Lm2Xr9Tb4Wn6Kd1",
        "https://chat.example/webhooks/getting-started-guide",
        needs="/",
        words="hook|/push/|ping.|/private-",
    ),
    SecretRule(
        "password",
        f"{PASSWORD}{_IS}{_VALUE}",
        lambda value: (
            _literal(value) and (re.fullmatch(r"\d{4,12}[#*]?", value) or password_score(value) or randomness(value))
        ),
        "NAS 密码是 heron2024",
        "The password is in 1Password.",
    ),
    SecretRule(
        "password",
        rf"{PASSWORD}\**(?: ?[:=：]| is|是)[\s*]{{0,3}}(?P<value>(?-i:[a-z]{{5,40}}(?:-[a-z]{{2,20}}){{0,7}}))(?=[.,;。，]?\s*$|[.,;。，]\s|\s+# )",
        lambda value: _literal(value) and not re.fullmatch(_DESCRIPTION, value.rpartition("-")[2]),
        "Guest wifi password: sunflower",
        "For sudo the password is required.",
    ),
    SecretRule(
        "password",
        rf"(?:{PASSWORD}|{PHRASE})(?: ?[:=：是]| is)? ?[\"'“「](?P<value>[^\"'”」\n]{{4,200}})[\"'”」]",
        lambda value: (
            _literal(value)
            and value == value.strip()
            and value[0] not in ")]},:="
            and not re.fullmatch(_DESCRIPTION, value)
        ),
        'The passphrase is "tall green kettle".',
        'password: "${DB_PASSWORD}"',
    ),
    SecretRule(
        "password",
        rf"{PASSWORD} (?:for|at|on|of|to|in) {_SAME_SENTENCE}(?:\bis|[:=]) [`*\"']{{0,2}}{_VALUE}(?![`*\"']{{0,2}} (?!and|but|for)[a-z])",
        lambda value: (
            _literal(value) and (_passphrase(value) or (password_score(value) and not re.search(_PRODUCT, value)))
        ),
        "The password for the garage router is tall-green-kettle.",
        "The password for the garage router is self-explanatory.",
    ),
    SecretRule(
        "key or password",
        r"""(?:\$\{|(?:getenv|environ\.get)\(["'])\w{0,40}(?:pass(?:word)?|secret|token|key)(?::?-|["'], ?["'])"""
        r"""(?P<value>[^\s"'}]{6,400})["'}]""",
        lambda value: _strong(value) or _simple_password(value),
        "SIGNING_SECRET: ${SIGNING_SECRET:-tall-heron-key-42}",
        "SIGNING_SECRET: ${SIGNING_SECRET:-$FALLBACK_SECRET}",
        words="${|getenv(|environ.get(",
        needs=r"""-|, ?["']""",
    ),
    SecretRule(
        "app password",
        rf"(?:{PASSWORD}|(?<=_){WEAK_KEY}){_SAME_SENTENCE}(?:\bis|[:=：是]) ?[`*]{{0,2}}(?P<value>(?-i:[a-z]{{4}}(?: [a-z]{{4}}){{3}}))(?![\w-]| [a-z])",
        lambda value: not STOP_WORDS.intersection(value.split()),
        "Mail app password: qzkf wmrt xplb hdnv",
        "Mail app password: kept with Anna only",
    ),
    SecretRule(
        "recovery phrase",
        r"(?:(?:seed|recovery) (?:phrase|words)|mnemonic|助记词)[^\n:：]{0,30}[:：] ?(?P<value>(?:[a-z]{3,8} ){11,23}[a-z]{3,8})",
        bool,
        "Wallet seed phrase: " + " ".join(["apple", "river", "stone"] * 4),
        "Seed phrase: on paper in the safe.",
        words="seed phrase|seed words|recovery phrase|recovery words|mnemonic|助记词",
    ),
    SecretRule(
        "security answer",
        r"(?:(?:security|secret) question|maiden name|first pet|密保)[^\n]{0,60}?(?:answer|答案)(?: is|[:：是]) ?(?P<value>[^\n.,;。，]{3,40})",
        lambda value: not re.match(r"(?:in|on|kept|stored)\b|在", value),
        "Bank security question: the answer is Biscuit.",
        "Bank security question: the answer is in the vault.",
        words="question|maiden name|first pet|密保",
    ),
    SecretRule(
        "access code",
        rf"(?:{CODE}|{PASSWORD})(?:(?:(?![.;]\s|\s(?:#|//)\s)[^\n。；]){{0,70}}?"
        r"(?:(?<![\d>}\]]):|: |[=：是为]|\b(?:is|are)\b))?[ `*]{0,3}"
        r"(?P<value>(?<![\w.=-])[A-Z0-9-]{4,40}#?(?:[,、] ?[A-Z0-9-]{6,40}){0,20})(?![\w-]|[.:]\d| ?(?:char|day|sec|bit|byte|位|天))",
        lambda value: _literal(value) and re.search(r"\d{4}", value) and not re.fullmatch(r"20[23]\d", value),
        "Door code for the studio is 4471.",
        "Pin numpy: 1.26 is the last that works.",
        needs=r"\d{4}",
    ),
    SecretRule(
        "key or token",
        rf"(?:{KEY}|{WEAK_KEY}(?=\W{{0,3}}[:=：是为→]| is\b| [^\s.]{{6}}))(?: ?\(\w{{1,12}}\))?(?! to \w+/){_IS}{_VALUE}",
        lambda value: _strong(value) or (_literal(value) and len(value) >= 20 and password_score(value)),
        "export TRACKER_TOKEN=4hT9qLw2Zx7Rb0Vn",
        "Tokens come from the password manager.",
        needs=_MIXED,
    ),
    SecretRule(
        "key or token",
        rf"(?:{KEY}|{PASSWORD}|(?!auth){WEAK_KEY})(?:(?!\.\s)[^\n。]){{0,70}}?(?P<value>(?<![\w/.=-])(?=[\w+=.-]*\d)_?[A-Za-z0-9][\w+=.-]{{15,400}})(?![\w/])",
        lambda value: _literal(value) and randomness(value),
        "The key for the weather service, paid yearly, is 9f2c7a1e4b8d03c6a5e1",
        "The key fix is in commit 9f2c7a1e4b8d03c6a5e1.",
        needs=_MIXED,
    ),
    SecretRule(
        "login",
        rf"(?:{PASSWORD}|{LOGIN}|{KEY}|{WEAK_KEY}){_SAME_SENTENCE}(?:[:=：→/|｜是]|\b(?:is|ist|est|es|è|é|with|type)\b)[ `\"']{{0,2}}"
        r"(?=(?-i:[^\s，。]{0,40}[A-Za-z][^\s，。]{0,40}(?:\d\d|[!#$%&*@]|-\d)))" + _VALUE,
        _invented,
        "Router login is admin / Tall-Heron-42",
        "User is on Ubuntu-22.04 with Llama-3-70B.",
        needs=_MIXED,
    ),
    SecretRule(
        "login",
        rf"(?:{PASSWORD}|{LOGIN}){_SAME_SENTENCE}(?=(?-i:[A-Za-z_-]{{2,40}}\d))" + _VALUE,
        lambda value: _invented(value) and re.search(r"\d\d", value) and not re.search(r"20[23]\d|\d[hd]$", value),
        "The desk unlocks if you give it TallHeron1999.",
        "The admin laptop is a ThinkPad-T480 from 2019.",
        needs=_MIXED,
    ),
    SecretRule(
        "password",
        r"(?<![!-~])(?=(?-i:[A-Za-z0-9_-]{2,30}[!#$%&*@]))" + _VALUE,
        lambda value: (
            _invented(value)
            and value != value.lower()
            and re.search(r"[a-z]{3}.*\d\d|\d.*[a-z]{3}.*\d", value)
            and not re.search(r"[=/]|\*\*|#\d+$|@\d{1,3}$", value)
        ),
        "Ask for Tall!Heron42 at the desk.",
        "See Trimtab#1234 and React@18.",
        needs=r"[!#$%&*@](?<=[A-Za-z0-9_-]{2}.)(?:\w|(?<=\d.))",
    ),
    SecretRule(
        "login",
        r"(?<![\w/.~-])(?:root|admin)(?:@[\w.-]{1,60})?/(?P<value>[A-Za-z0-9@#!]{8,40})(?![\w/-]|\.\w)",
        lambda value: (
            _literal(value)
            and password_score(value)
            and re.fullmatch(r"[A-Za-z]{4,}(?:[@#!]\d{2,}|\d{4,}(?<!20[123]\d))[@#!]?", value)
        ),
        "Box: 192.0.2.7:2222 root/tallHERON4471",
        "Logs are in /root/backup20240301 and admin/report2025.",
        words="root@|root/|admin@|admin/",
    ),
    SecretRule(
        "login",
        rf"{START}[a-z][\w.@-]{{2,60}} ?(?:[/|｜／]|//) ?{_VALUE}",
        lambda value: _invented(value) and re.search(r"\d\d$|[!#$%&*]", value),
        "wholesaler: mortar01 / Tall!Heron42",
        "Models: local / Qwen2-7B-Instruct",
        needs=r"[/|｜／] ?\w[^\s/|]{0,60}(?:\d\d(?![\w/])|[!#$%&*])",
    ),
    SecretRule(
        "login",
        rf"(?:{LOGIN}|{KEY}){_SAME_SENTENCE}{START}[a-z][\w.@-]{{2,60}} / {_VALUE}",
        _simple_password,
        "Sign in as fenwick / tripod55",
        "User works in python / node22",
        needs=" / ",
    ),
    SecretRule(
        "password",
        rf"{PASSWORD} (?:[^\W\d_]{{1,30}},? ){{0,10}}[^\W\d_]{{1,30}} ?[:=：] ?[`\"']?{_VALUE}{_CLAUSE_END}",
        lambda value: _simple_password(value) or (_literal(value) and _passphrase(value)),
        "Kata sandi printer kantor: mawar8821",
        "Kata sandi printer kantor: brankas",
    ),
    SecretRule(
        "password",
        _AFTER_ANY_LABEL,
        lambda value: _invented(value) and re.fullmatch(r"(?:[A-Z][a-z]{2,}[-_.]?){2,}\d{2,}", value),
        "Slaptažodis biuro spausdintuvui: MelynaRoze8821",
        "Spausdintuvas antrame aukšte: LaserJet-M404",
        needs=_COLON_AND_VALUE,
    ),
    SecretRule(
        "key or password",
        _AFTER_ANY_LABEL,
        lambda value: _literal(value) and _shaped_like_one(value),
        "Slaptažodis biuro spausdintuvui: Melyna8821",
        "Spausdintuvas antrame aukšte: Windows2019",
        needs=_COLON_AND_VALUE,
        sure=False,
    ),
)
KINDS = tuple(dict.fromkeys(rule.name for rule in RULES))  # those that can do the most harm come first
