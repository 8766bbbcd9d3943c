import os
import shutil
import subprocess
import sys

import pytest

from trimtab.core.safety.variables import with_variable

VALUE = "Tall-Heron-42"


def rewritten(path, text):
    spans = [(at, at + len(VALUE)) for at in range(len(text)) if text.startswith(VALUE, at)]
    return with_variable(path, text, spans, "SHOP_KEY")


def printed(tmp_path, program, text, **variables):
    (script := tmp_path / "script").write_bytes(text.encode())
    return subprocess.check_output([program, script], env={"PATH": os.environ["PATH"], **variables}, text=True)


SCRIPTS = [
    ("a.py", f'print("{VALUE}")'),
    (
        "a.py",
        f'"""Says it."""\r\nfrom __future__ import annotations\r\nprint(\'db://{{me}}:{VALUE}@host/{VALUE}\')\r\n',
    ),
    ("a.py", f'\ufeffimport os.path\nuser = "me"  # it\'s me\nprint(f"{{user}}:{VALUE}", b"{VALUE}", r"\\d{VALUE}")'),
    ("a.py", f'@(lambda call: call())\ndef main():\n    print("a"\n          "b {VALUE}")'),
    ("a.py", f'import os\nprint(os.getenv("SHOP_KEY", "{VALUE}"), os.environ.get("OTHER", "{VALUE}"))'),
    ("a.sh", f"echo '{VALUE}' 'a $b {VALUE} c' \"it's {VALUE}\" x={VALUE}y ${{SHOP_KEY:-{VALUE}}}"),
    ("a.py", f'KEY = "{VALUE}"\nimport os\nprint(KEY)'),
    (
        "a.sh",
        f'echo \'{{\n  "password": "{VALUE}"\n}}\' # it\'s done\necho "$(echo \'me:{VALUE}\')" "$(echo "a") \'{VALUE}\'"',
    ),
    ("a.sh", f"cat <<END\nit's '{VALUE}'\nEND\necho '{VALUE}'"),
    ("a.js", f"// it's one\nconsole.log(`a\n'{VALUE}'`)"),
    ("run", f"#!/usr/bin/env sh\ncat <<END\n{VALUE}\nEND\n"),
    ("a.js", f"console.log('{VALUE}', \"a {VALUE}\", `${{1}} {VALUE}`)"),
]


@pytest.mark.parametrize(("path", "text"), SCRIPTS, ids=range(len(SCRIPTS)))
def test_with_the_variable_set_a_script_does_what_it_did(tmp_path, path, text):
    if not (program := {"a.py": sys.executable, "a.js": shutil.which("node")}.get(path, "sh")):
        pytest.skip("needs Node.js")
    new, reads = rewritten(path, text)
    assert reads and VALUE not in new
    assert printed(tmp_path, program, new, SHOP_KEY=VALUE) == printed(tmp_path, program, text)


def test_a_default_that_is_not_needed_does_not_stop_a_script(tmp_path):
    new, _ = rewritten("a.py", f'import os\nprint(os.environ.get("OTHER", "{VALUE}"))')
    assert printed(tmp_path, sys.executable, new, OTHER="set") == "set\n"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", f'NOTE = """\n{VALUE}\n"""'),
        ("a.py", f'print("a"\n      "{VALUE}")'),
        ("a.sh", f"cat <<'END'\n{VALUE}\nEND\n"),
        ("a.py", f'"""Doc: {VALUE}"""'),
        ("a.py", f'BODY = """\n{{"password": "{VALUE}"}}\n"""'),
        ("a.py", f'def login(os="linux"):\n    return "{VALUE}"'),
        ("a.js", f"const known = {{'{VALUE}': 1}}"),
        ("a.jsx", f'const form = <Login password="{VALUE}" />'),
        ("a.sh", f"SHOP_KEY=other\necho {VALUE}"),
        ("a.json", f'{{"password": "{VALUE}"}}'),
    ],
)
def test_where_no_variable_is_read_the_name_is_plain_text_and_that_is_said(path, text):
    assert rewritten(path, text) == (text.replace(VALUE, "${SHOP_KEY}"), False)


def test_a_code_block_is_rewritten_in_its_own_language():
    text = f"Use '{VALUE}'.\n```bash\nlogin '{VALUE}'\n```\n```python\nlogin('{VALUE}')\n```\n"
    expected = (
        "Use '${SHOP_KEY}'.\n```bash\nlogin \"${SHOP_KEY}\"\n```\n```python\nlogin(os.environ['SHOP_KEY'])\n```\n"
    )
    assert rewritten("SKILL.md", text)[0] == expected
