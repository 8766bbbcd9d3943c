"""What counts as a credential. Most have no known prefix, so most rules weigh a label against a value."""

import re
from collections.abc import Callable

from msgspec import Struct

from trimtab.core.safety.secret_shapes import is_reference, password_score, randomness
from trimtab.core.text.stop_words import STOP_WORDS

_START, _END = r"(?<![A-Za-z0-9])", r"(?![A-Za-z])"
_VALUE = r"(?<![!#-&*+\-./0-9?-Z^_a-z~])(?P<value>[A-Za-z0-9][!#-&*+\-./0-9:=?-Z^_a-z~]{2,400})"
_IS = r"""["'`*)）\s]{0,4}(?:[:=：→]|->|=>|(?:is|was|ist|est|es|è|é|to)\b(?:\ now)?:?|[是为為は]|改[成为])?[\s*"'`“「]{0,4}"""
_PASSWORD = (
    rf"(?:(?:pass(?:word|wd|phrase|code)|{_START}(?:pwd?|psk|(?:store|key)pass)|passwor[td]|kennwort|contraseña"
    rf"|senha|mot de passe|parola d'ordine|wachtwoord|koden?|lösenord|salasana|heslo|hasło|şifre|пароль|mật khẩu){_END}"
    r"|密码|暗号|密碼|口令|パスワード|비밀번호|비번|كلمة (?:المرور|السر)|סיסמה)"
)
_KEY = (
    rf"(?:(?:token|secret|(?:{_START}|api|app|access)key|{_START}(?:pass|auth|bearer|cookie|creds?|credentials?"
    rf"|clave|sessdata|ak|sk|community|schlüssel|токен|ключ)){_END}|密钥|秘钥|金鑰|令牌|授权码|钥匙|凭证|トークン|토큰)"
)
_CODE = (
    rf"(?:{_START}(?:pin|cvv|cvc|combination|key ?safe|lock ?box"
    rf"|(?:backup|recovery|door|alarm|gate|access|unlock|safe|lock|entry|security|keypad) codes?|(?:un)?(?:opens|locks) with){_END}"
    r"|门禁码?|开门码|恢复码|备用码|暗証番号)"
)
_LOGIN = (
    rf"(?:{_START}(?:log(?:s|ged)?[ -]?(?:in|on)|sign[ -]?in|user(?:name)?|account|acct|admin|root|wi-?fi|ssid"
    rf"|unlocks?|s?ftp|vpn|portal|dashboard|console|opens with|lets \w+ in){_END}|登录|登陆|账号|账户|后台|进去|帐号|用户名|管理员)"
)
_PHRASE = r"(?:(?:seed|recovery|with the) phrase|助记词)"
LABELS = (_PASSWORD, _KEY, _CODE, _LOGIN, _PHRASE)  # a rule that has any of these cannot match without one of them
_SAME_SENTENCE = r"(?:(?![.;]\s)[^\n。；]){0,70}?"
# The rules run only on lines that have one of these, which most lines of prose do not.
CANDIDATE_LINE = (
    r"\d{4}|[a-z][._/+=-]{0,2}[\d!#$%&@]|\d[._/+=-]{0,2}[a-z]|\w[*?^]\w|[a-z+/]{40}|://|[:：]$|\bmysql|\bcurl|phrase|PRIVATE KEY"
    rf"|mnemonic|recovery|answer|答案|助记词|sshpass|{_PASSWORD}"
)
HARMLESS_LABEL = (
    r"(?:\b(?:id|uuid|guid|commit|sha[\w-]*|hash|checksum|fingerprint|digest|folder|sheet|public|pubkey|serial"
    r"|model|item|named|called|entry|profile|ssid|network|region|host|branch|version)|_id|appid|编号|编码)"
    r"(?: key)?(?: is)?\W{0,4}$"
)
# Some APIs call the id of a document or of a page of results a token.
ID_TOKEN_LABEL = r"(?:parent|node|folder|file|doc|page|wiki|sheet)[_-]token\W{1,4}$"
# These words describe a password, as in "the password is required", and are not one.
_DESCRIPTION = (
    r"(?i)\w*(?:ed|ing|ly|ble|less|ive)|none|null|true|false|empty|blank|same|unknown|unset|optional|default|weak|strong"
    r"|long|short|kept|hidden|sent|known|private|elsewhere|ask|never|string|str|text|prompt|env|auth|only|set|reset"
    r"|wrong|valid|invalid|\w*(?:vault|warden|keychain|keepass|manager|pass)\w*"
)
_PRODUCT = r"(?i)\d\.\d|\d+[BbKkGg](?![a-z])|-v?\d{1,2}-|^(?:gpt|claude|llama|qwen|iphone|thinkpad|macbook|poweredge|optiplex|ubuntu|debian|windows|rtx)"
# A word in which a letter meets a digit or a symbol. No value without one has a `randomness` or a `password_score`.
_MIXED = r"[^\W\d][^\w\s]*[\d!#$%&*?^@]|[\d!#$%&*?^@][^\w\s!#$%&*?^@]*[^\W\d]"


class SecretRule(Struct, frozen=True):
    """`pattern` captures a `value`, which counts if `accepts` says so.

    The pattern is slow to compile, so it is used only on text that matches the small pattern in `needs`.
    """

    name: str
    pattern: str
    accepts: Callable[[str], object]
    example: str
    near_miss: str
    needs: str = ""


def _literal(value: str) -> bool:
    return not is_reference(value)


def _strong(value: str) -> bool:
    return _literal(value) and (randomness(value) > 0 or password_score(value) == 2)


def _passphrase(value: str) -> bool:
    words = value.split("-")
    ends = words[0], words[-1]
    return len(words) >= 3 and not any(word in STOP_WORDS or re.fullmatch(_DESCRIPTION, word) for word in ends)


def _unlike_a_product(value: str) -> bool:
    """Model and product names mix case and digits too, but seldom with symbols or several words."""
    words = re.findall(r"[A-Z]?[a-z]{3,}", value)
    if re.search("[!#$%&*]", value):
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
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----\s*(?P<value>[A-Za-z0-9+/=\s]{40,})",
        bool,
        "-----BEGIN PRIVATE KEY-----\n" + "MIIEvQfake" * 5 + "\n-----END PRIVATE KEY-----",
        "The file starts with -----BEGIN PRIVATE KEY-----.",
        needs="-----BEGIN",
    ),
    SecretRule(
        "provider key",
        rf"{_START}(?P<value>(?-i:(?:sk|[sr]k_live|gh[pousr]|github_pat|glpat|xox[abprs]|hf|npm|tvly|ntn)[-_][\w-]{{16,}}"
        r"|AKIA[A-Z0-9]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{4,}|(?:bot)?\d{8,10}:[\w-]{33,}))",
        lambda value: re.search(r"\d", value) and not re.search("x{6}|X{6}", value),
        "Deploys use ghp_" + "Fake0" * 5,
        "Use sk-learn-compatible-estimators only.",
        needs=r"[\w.-]{16}",
    ),
    SecretRule(
        "password in a URL or command",
        r"(?:://[^\s/:@]{0,80}:(?=[^\s/]{3,200}@)|(?:\bcurl\b[^\n]{0,200}? (?:-u|--user) ['\"]?[\w.@-]{1,80}:)"
        r"|\bsshpass -p ?['\"]?|\bmysql\w* [^\n]{0,80}?(?<= )-p(?=\S))(?P<value>[^\s/'\"]{3,200}(?=@)|[^\s/@'\"]{3,200})",
        _literal,
        "postgres://report:heron@db.example/app",
        "postgres://report:${DB_PASSWORD}@db.example/app",
        needs="://|curl|sshpass|mysql",
    ),
    SecretRule(
        "key in a URL",
        r"(?:[?&](?:\w{0,12}(?:key|token|secret|sig|signature|auth|pass|pwd)|k)="
        r"|(?:hook|/push/|ping\.|/private-)[^\s]{0,120}?/)(?P<value>[\w-]{12,200})(?![\w-]|/\w)",
        lambda value: _strong(value) or re.fullmatch(r"[0-9a-f-]{32,}", value),
        "https://hooks.chat.example/in/Zq7Lm2Xr9Tb4Wn6Kd1",
        "https://chat.example/webhooks/getting-started-guide",
        needs=r"[?&]\w{1,21}=|hook|/push/|ping\.|/private-",
    ),
    SecretRule(
        "password",
        _PASSWORD + _IS + _VALUE,
        lambda value: (
            _literal(value) and (re.fullmatch(r"\d{4,12}[#*]?", value) or password_score(value) or randomness(value))
        ),
        "NAS 密码是 heron2024",
        "The password is in 1Password.",
    ),
    SecretRule(
        "password",
        rf"{_PASSWORD}\**(?: ?[:=：]| is|是)[\s*]{{0,3}}(?P<value>(?-i:[a-z]{{5,40}}(?:-[a-z]{{2,20}}){{0,7}}))(?=[.,;。，]?\s*$|[.,;。，]\s)",
        lambda value: _literal(value) and not re.fullmatch(_DESCRIPTION, value.rpartition("-")[2]),
        "Guest wifi password: sunflower",
        "For sudo the password is required.",
    ),
    SecretRule(
        "password",
        rf"(?:{_PASSWORD}|{_PHRASE})(?: ?[:=：是]| is)? ?[\"'“「](?P<value>[^\"'”」\n]{{4,200}})[\"'”」]",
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
        rf"{_PASSWORD} (?:for|at|on|of|to|in) {_SAME_SENTENCE}(?:\bis|[:=]) [`*\"']{{0,2}}{_VALUE}(?![`*\"']{{0,2}} (?!and|but|for)[a-z])",
        lambda value: (
            _literal(value) and (_passphrase(value) or (password_score(value) and not re.search(_PRODUCT, value)))
        ),
        "The password for the garage router is tall-green-kettle.",
        "The password for the garage router is self-explanatory.",
    ),
    SecretRule(
        "app password",
        rf"{_PASSWORD}{_SAME_SENTENCE}(?:\bis|[:=：是]) ?[`*]{{0,2}}(?P<value>(?-i:[a-z]{{4}}(?: [a-z]{{4}}){{3}}))(?![\w-]| [a-z])",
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
        needs="seed|recovery|mnemonic|助记词",
    ),
    SecretRule(
        "security answer",
        r"(?:(?:security|secret) question|maiden name|first pet|密保)[^\n]{0,60}?(?:answer|答案)(?: is|[:：是]) ?(?P<value>[^\n.,;。，]{3,40})",
        lambda value: not re.match(r"(?:in|on|kept|stored)\b|在", value),
        "Bank security question: the answer is Biscuit.",
        "Bank security question: the answer is in the vault.",
        needs="answer|答案",
    ),
    SecretRule(
        "access code",
        rf"(?:{_CODE}|{_PASSWORD})(?:{_SAME_SENTENCE}(?:[:=：是为]|\b(?:is|are)\b))?[ `*]{{0,3}}"
        r"(?P<value>(?<![\w.=-])[A-Z0-9-]{4,40}#?(?:[,、] ?[A-Z0-9-]{6,40}){0,20})(?![\w-]|[.:]\d| ?(?:char|day|sec|bit|byte|位|天))",
        lambda value: _literal(value) and re.search(r"\d{4}", value) and not re.fullmatch(r"20[23]\d", value),
        "Door code for the studio is 4471.",
        "Pin numpy: 1.26 is the last that works.",
        needs=r"\d{4}",
    ),
    SecretRule(
        "key or token",
        rf"{_KEY}(?: ?\(\w{{1,12}}\))?{_IS}{_VALUE}",
        lambda value: _strong(value) or (_literal(value) and len(value) >= 20 and password_score(value)),
        "export TRACKER_TOKEN=4hT9qLw2Zx7Rb0Vn",
        "Tokens come from the password manager.",
        needs=_MIXED,
    ),
    SecretRule(
        "key or token",
        rf"(?:{_KEY}|{_PASSWORD})(?:(?!\.\s)[^\n。]){{0,70}}?(?P<value>(?<![\w/.=-])(?=[\w+=.-]*\d)[A-Za-z0-9][\w+=.-]{{15,400}})(?![\w/])",
        lambda value: _literal(value) and randomness(value),
        "The key for the weather service, paid yearly, is 9f2c7a1e4b8d03c6a5e1",
        "The key fix is in commit 9f2c7a1e4b8d03c6a5e1.",
        needs=r"[\w+=.-]{16}",
    ),
    SecretRule(
        "login",
        rf"(?:{_PASSWORD}|{_LOGIN}|{_KEY}){_SAME_SENTENCE}(?:[:=：→/|｜是]|\b(?:is|ist|est|es|è|é|with|type)\b)[ `\"']{{0,2}}"
        r"(?=(?-i:[^\s，。]{0,40}[A-Za-z][^\s，。]{0,40}(?:\d\d|[!#$%&*@]|-\d)))" + _VALUE,
        _invented,
        "Router login is admin / Tall-Heron-42",
        "User is on Ubuntu-22.04 with Llama-3-70B.",
        needs=_MIXED,
    ),
    SecretRule(
        "login",
        rf"(?:{_PASSWORD}|{_LOGIN}){_SAME_SENTENCE}(?=(?-i:[A-Za-z_-]{{2,40}}\d))" + _VALUE,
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
            and not re.search(r"[=/]|#\d+$|@\d+$", value)
        ),
        "Ask for Tall!Heron42 at the desk.",
        "See Trimtab#1234 and React@18.",
        needs="[!#$%&*@]",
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
        needs="(?:root|admin)[@/]",
    ),
    SecretRule(
        "login",
        rf"{_START}[a-z][\w.@-]{{2,60}} ?(?:[/|｜／]|//) ?{_VALUE}",
        lambda value: _invented(value) and re.search(r"\d\d$|[!#$%&*]", value),
        "wholesaler: mortar01 / Tall!Heron42",
        "Models: local / Qwen2-7B-Instruct",
        needs="[/|｜／]",
    ),
    SecretRule(
        "login",
        rf"(?:{_LOGIN}|{_KEY}){_SAME_SENTENCE}{_START}[a-z][\w.@-]{{2,60}} / {_VALUE}",
        _simple_password,
        "Sign in as fenwick / tripod55",
        "User works in python / node22",
        needs=" / ",
    ),
)
