"""The words that announce a credential."""

import re

from msgspec import Struct

START, END = r"(?<![A-Za-z0-9])", r"(?![A-Za-z])"


class Label(Struct, frozen=True):
    """`pattern` matches any of the `words`, and is used without regard to case."""

    words: tuple[str, ...]
    pattern: str

    def __str__(self) -> str:
        return self.pattern


def _label(alone: str = "", ending: str = "", anywhere: str = "") -> Label:
    """Each list has commas between its words, which stand alone, may end a longer word, or may be inside one."""
    groups = ((START, alone, END), ("", ending, END), ("", anywhere, ""))
    words: list[str] = []
    patterns = []
    for start, listed, end in groups:
        if some := sorted(re.split(r",\s*", listed.strip()), key=len, reverse=True) if listed else []:
            words += some
            patterns.append(f"{start}(?:{'|'.join(some)}){end}")
    return Label(tuple(words), f"(?:{'|'.join(patterns)})")


PASSWORD = _label(
    alone="pw, pwd, psk, storepass, keypass, sandi, parola, parolă, jelszó, lozinka, geslo, nenosiri",
    ending="""password, passwd, passphrase, passcode, passwort, kennwort, contraseña, senha, mot de passe,
        parola d'ordine, wachtwoord, kode, koden, lösenord, passord, salasana, heslo, hasło, şifre, şifresi, пароль,
        mật khẩu, kata laluan, κωδικός""",
    anywhere="""密码, 暗号, 密碼, 口令, パスワード, 비밀번호, 비번, पासवर्ड, รหัสผ่าน,
        كلمة المرور, كلمة السر, رمز عبور, סיסמה""",
)
KEY = _label(
    alone="""key, bearer, cred, creds, credential, credentials, sessdata, clave, chave, chiave, clé, schlüssel,
        sleutel, nyckel, klucz, klíč, kunci, anahtar, anahtarı, khóa, токен, ключ""",
    ending="token, secret, apikey, appkey, accesskey",
    anywhere="密钥, 秘钥, 金鑰, 令牌, 授权码, 钥匙, 凭证, トークン, apiキー, 토큰, api 키",
)
# These mean other things too, so they count only just before a value.
WEAK_KEY = _label(alone="pass, auth, cookie, ak, sk, community")
_OPENED = "backup recovery door alarm gate access unlock safe lock entry security keypad"
CODE = _label(
    alone="pin, cvv, cvc, combination, key safe, keysafe, lock box, lockbox, opens with, locks with, unlocks with, "
    + ", ".join(f"{thing} {code}" for thing in _OPENED.split() for code in ("code", "codes")),
    anywhere="门禁, 门禁码, 开门码, 恢复码, 备用码, 暗証番号",
)
LOGIN = _label(
    alone="""login, log in, log-in, logs in, logged in, logon, log on, logs on, logged on, signin, sign in, sign-in,
        user, username, account, acct, admin, root, wifi, wi-fi, ssid, unlock, unlocks, ftp, sftp, vpn, portal,
        dashboard, console, opens with, lets you in, lets me in, lets us in, lets them in""",
    anywhere="登录, 登陆, 账号, 账户, 后台, 进去, 帐号, 用户名, 管理员",
)
PHRASE = _label(anywhere="seed phrase, recovery phrase, with the phrase, 助记词")
LABELS = (PASSWORD, KEY, WEAK_KEY, CODE, LOGIN, PHRASE)
