"""Judge from a value alone, without the words around it, whether it could be a secret."""

import re
from itertools import pairwise

_REFERENCE = r"""(?x)
        ^(?:[$%<{\[(~./\\-]|[A-Za-z]:\\|\w+://|os\.|process\.env|env[.:])   # variable, slot, path, flag, URL
      | ^[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$                                     # the name of a variable
      | ^[\w.+-]+@[\w-]+(?:\.[\w-]+)+(?::\S*)?$                             # an address
      | ^[\w./-]+\.[a-z]{2,8}(?::\d+)?(?:/\S*)?$                            # a file or a host
      | ^[\w.-]+(?:/[\w.-]+){2,}/?$ | ^[a-z_-]+/[\w.-]+$                    # a relative path
      | ^\d{1,3}(?:\.\d{1,3}){3} | ^v?\d+(?:\.\d+)+ | ^\d{4}-\d\d-\d\d | ^\d\d?:\d\d | [=<>]=\d
      | ^\d+-?[A-Za-z]{1,10}$                                               # 30-day, 4096bit, 1Password
      | [(\[{<] | \.\.\. | \*{3} | •"""
_PLACEHOLDER = (
    r"(?i)x{4}|your[-_]|[-_]here$|placeholder|redacted|^(?:pass(?:word|wd)?|secret|token)$"
    r"|^(?:sha\d+|md5):|^oauth\d|ed25519|ecdsa|^(?:sha|aes|rsa|rs|hs|es|md|base|utf|x|oauth|wpa|pkcs|fido|argon|pbkdf)-?\d+[a-z-]*$"
)


def is_reference(value: str) -> bool:
    """Whether the value points at a secret, or stands for one, instead of being one."""
    stands_for_one = re.search(_PLACEHOLDER, value) or _only_counts(value)
    return bool(stands_for_one or (randomness(value) < 2 and re.search(_REFERENCE, value)))


def _only_counts(value: str) -> bool:
    """Whether a long value runs through the alphabet or the digits, even in hex. Short ones are in real use."""
    spelled = bytes.fromhex(value).decode("latin-1") if re.fullmatch(r"(?:[3-7][0-9A-Fa-f]){16,}", value) else value
    codes = [ord(char) for char in spelled.lower() if char.isalnum()]
    return len(codes) >= 16 and sum(0 <= right - left <= 1 for left, right in pairwise(codes)) >= len(codes) * 0.8


def randomness(value: str) -> int:
    """0 for words, 1 for a long run of letters and digits, 2 for one that no person would make up."""
    if len(value) < 16 or not re.fullmatch(r"\w[\w+/=.:-]*", value) or "://" in value:
        return 0
    longest = max(re.split(r"[_/.:=]", value), key=len)
    kinds = ["9" if char.isdigit() else "A" if char.isupper() else "a" for char in longest if char.isalnum()]
    switches = sum(left != right and (left, right) != ("A", "a") for left, right in pairwise(kinds))
    if "9" not in kinds or len(kinds) < 12:
        return 0
    unbroken = len(longest) > len(value) * 0.6 and "-" not in longest
    return 2 if switches >= 6 and unbroken else 1 if switches >= 5 else 0


def password_score(value: str) -> int:
    """0 for a word, 1 for letters with digits, 2 for a mix that people type only in passwords."""
    digits, letters = len(re.findall(r"\d", value)), len(re.findall("[A-Za-z]", value))
    symbol = bool(re.search(r"\w[!#$%&*?^@]+\w|\d[!#$*]$", value))
    if len(value) < 6 or not letters or not (digits or symbol):
        return 0
    mixed = value not in (value.lower(), value.upper())
    phrase = len(re.findall("[a-z]{3,}", value)) >= 3
    return 2 if len(value) >= 8 and letters >= 4 and (mixed or symbol or phrase) else 1


def is_distinct(value: str) -> bool:
    """Whether the value means the secret wherever it stands. A word, a name or a short number has other meanings."""
    return len(value) >= (14 if re.fullmatch(r"[A-Za-z_/. -]+|\d+", value) else 8)


def stands_alone(text: str, start: int, value: str) -> bool:
    """Whether the value, at this place, is not just a part of a longer word. A long one may follow anything."""
    before, after = text[max(start - 3, 0) : start], text[start + len(value) : start + len(value) + 2]
    starts_here = (len(value) >= 12 and password_score(value)) or re.search(r"(?:^|[^A-Za-z0-9]|\\[nrt]| -p)\Z", before)
    return bool(starts_here) and not re.match(r"[-_]?[A-Za-z0-9]", after)
