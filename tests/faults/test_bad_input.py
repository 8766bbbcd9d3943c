"""Files as people really save them, files that are damaged at random, and files past each limit."""

import json
import os
import random
import resource
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from tests.faults.soak import amount
from tests.homes import idle, run
from tests.hosts import ClaudeCode, Hermes, OpenClaw
from trimtab.core.demo.homes import make_demo

VARIANTS = {
    "a BOM": lambda text: ("\ufeff" + text).encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "a BOM and CRLF": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "blank lines after": lambda text: f"{text}\n\n\n".encode(),
    "blank lines before": lambda text: f"\n\n{text}".encode(),
    "trailing spaces": lambda text: text.replace("\n", " \n").encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Latin-1": lambda text: text.encode("latin-1", "replace"),
}
SCRAPS = [
    b"\0",
    b"\xff",
    b"\r",
    b"\n",
    b"---\n",
    b"\n\xc2\xa7\n",
    b"[",
    b"]",
    b"{",
    b"}",
    b'"',
    b": ",
    b"- ",
    b"&a ",
    b"*a",
    b"<!--",
    b"```",
    b"null",
    b"true",
    b"[]",
    b"{}",
    b"-1",
    b"1e999",
    b'"\\ud800"',
    b'"\\u0000"',
    b"9" * 30,
    b"../",
    b"\x1b[2J",
    b"${X}",
    b"!!binary ",
]


def hermes_home(user):
    home = Hermes(user)
    home.memory("Grüße first.", "Use tabs.")
    home.write("config.yaml", "# für mich\nmemory:\n  memory_char_limit: 4000\nskills:\n  disabled: [off]\n")
    home.usage({"tidy": idle(50, pinned=True), "für": idle(3)})
    home.jobs({"name": "Täglich", "skills": ["nightly"]})
    home.write("trimtab/config.yaml", "# für mich\nsoft_limits:\n  memory: 1000\n")
    return home, [home.notes, "config.yaml", "skills/.usage.json", "cron/jobs.json", "trimtab/config.yaml"]


def openclaw_home(user):
    home = OpenClaw(user)
    home.memory("Grüße first.", "Use tabs.")
    home.config(
        "// für mich\n{\n  agents: {defaults: {bootstrapMaxChars: 4000}},\n  skills: {entries: {off: {enabled: false}}},\n}\n"
    )
    home.talked("a", "Hello", 2, ["skills/tidy/SKILL.md"])
    home.write("trimtab/skills.json", json.dumps({"skills": {"workspace/skills/tidy": {"pinned": True}}}, indent=2))
    return home, [home.notes, "openclaw.json", "trimtab/skills.json", "agents/main/sessions/a.jsonl"]


def claude_home(user):
    home = ClaudeCode(user)
    home.memory("Grüße first.", "Use tabs.")
    home.write("settings.json", json.dumps({"skillOverrides": {"off": "off"}}, indent=2))
    home.talked("a", "Hello", {"name": "Skill", "input": {"skill": "tidy"}})
    return home, [home.notes, "settings.json", f"{home.stored}/a.jsonl"]


def reading(home):
    """What an operator would see, and the files that are named as having a problem."""
    status, skills = home.json("--read-only", "status"), home.json("--read-only", "skills", "list")
    seen = [
        [(file["limit"], file["soft_limit"]) for file in status["memory"]],
        status["memory"][0]["chars"]
        and [text.strip() for text in home.json("--read-only", "memory", "show")[0]["texts"]],
        [[skill[key] for key in ("name", "description", "state", "pinned", "protected", "usage")] for skill in skills],
    ]
    return seen, " ".join(problem["path"] for problem in status["problems"] if problem["message"])


@pytest.mark.parametrize("build", [hermes_home, openclaw_home, claude_home])
def test_an_ordinary_variant_reads_like_the_clean_file_or_is_named_with_its_cause(tmp_path, tally, build):
    home, files = build(tmp_path / "user")
    for name in ("tidy", "off", "nightly"):
        home.skill(name, description="Räumt auf.")
    clean, named = reading(home)
    assert named == ""
    for file in (*files, f"{home.root}/tidy/SKILL.md"):
        text = home.read(file)
        for variant, saved in VARIANTS.items():
            if variant == "CR" and file.endswith(".jsonl"):
                continue  # to a reader of lines, that is one event which is still being written
            home.write(file, saved(text))
            seen, named = reading(home)
            assert seen == clean or (file in named and "BOM" not in variant and variant != "CRLF"), (
                f"{file} with {variant}"
            )
            tally("ordinary variants of files")
        home.write(file, text)


def damaged(data, draw):
    for _ in range(draw.randint(1, 4)):
        start = draw.randrange(len(data) + 1)
        end = draw.choice(
            [start, start + draw.randint(1, 12), data.find(b",", start), data.find(b"\n", start), len(data)]
        )
        data = (
            data[:start]
            + draw.choice([*SCRAPS, b"", data[draw.randrange(len(data) + 1) :][:40]])
            + data[max(end, start) :]
        )
    return data


def retyped(data, draw):
    """Still JSON, but with one value of another kind."""
    lines = [json.loads(line) for line in data.splitlines()] if data.count(b"}\n{") else [json.loads(data)]
    holder, key = lines, draw.randrange(len(lines))
    while isinstance(holder[key], dict | list) and holder[key] and draw.random() < 0.8:
        holder = holder[key]
        key = draw.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
    holder[key] = draw.choice(
        [
            None,
            True,
            -1,
            1e308,
            10**30,
            "",
            "\0",
            "\ud800",
            "../..",
            "9999-12-31T23:59:59-23:00",
            [],
            [None],
            [[]],
            {},
            {"a": []},
        ]
    )
    return "\n".join(map(json.dumps, lines)).encode()


@pytest.mark.parametrize("host", ["hermes", "openclaw", "claude-code"])
def test_a_file_that_is_damaged_at_random_never_gives_a_traceback_and_is_not_touched(
    tmp_path, tally, monkeypatch, host
):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    home, draw = make_demo(tmp_path / "demo", datetime.now(UTC), host).home, random.Random(host)
    files = [
        file
        for file in sorted(home.rglob("*"))
        if file.is_file() and file.stat().st_size and file.parent.name != "blobs"
    ]
    groups = {}
    for file in files:
        groups.setdefault(
            "skill"
            if file.name == "SKILL.md"
            else file.name
            if file.suffix in ("", ".json", ".yaml") or file.stem.isupper()
            else file.suffix + file.parent.name[:7],
            [],
        ).append(file)
    commands = [
        "status",
        "homes",
        "memory trim",
        "skills list",
        "skills check",
        "inbox",
        "history",
        "curator run",
        "curator repair",
        "review --dry-run",
        "audit",
    ]
    for _ in range(amount(12, 1200)):
        file = draw.choice(groups[draw.choice(sorted(groups))])
        clean, is_json = file.read_bytes(), file.suffix in (".json", ".jsonl") and file.name != "openclaw.json"
        file.write_bytes(data := retyped(clean, draw) if is_json and draw.random() < 0.7 else damaged(clean, draw))
        for command in draw.sample(commands, 3):
            try:
                result = run("--home", str(home), "--read-only", *command.split(), *["--json"] * draw.randrange(2))
            except Exception as error:
                error.add_note(f"`{command}` with {file.relative_to(home)} as {data[:1500]!r}")
                raise
            assert result.code in (0, 1) and "\x1b" not in result.out + result.err and file.read_bytes() == data
        file.write_bytes(clean)
        tally("files damaged at random")


BOMB = "a: &a [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{b}: &{b} [{f'*{a}, ' * 9}]\n" for a, b in zip("abcdefgh", "bcdefghi", strict=True)
)


def sparse(file):
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("wb") as stream:
        stream.truncate(8 * 2**30)


LIMITS = {
    "a huge memory file": (lambda home: sparse(home.path / home.notes), "limit of 2 MB"),
    "a huge SKILL.md": (lambda home: sparse(home.path / home.root / "x/SKILL.md"), "2 MB|256,000"),
    "huge frontmatter": (lambda home: home.skill("x", header=f"a: {'b' * 70_000}\n"), "64 KB"),
    "runaway aliases": (lambda home: home.skill("x", header=BOMB), "aliases"),
    "runaway nesting": (lambda home: home.skill("x", header=f"a: {'[' * 20_000}{']' * 20_000}\n"), "nest"),
    "a pipe": (
        lambda home: ((home.path / home.notes).parent.mkdir(exist_ok=True), os.mkfifo(home.path / home.notes)),
        "not a regular file",
    ),
    "a device": (
        lambda home: (
            (home.skill("x") / "SKILL.md").unlink() or (home.path / home.root / "x/SKILL.md").symlink_to("/dev/zero")
        ),
        "not a regular file",
    ),
}
HERMES_LIMITS = {
    "deep folders": (lambda home: home.skill("a/" * 20 + "x"), "16 deep"),
    "a huge usage file": (lambda home: sparse(home.path / "skills/.usage.json"), "64 MB"),
    "a huge jobs file": (lambda home: sparse(home.path / "cron/jobs.json"), "64 MB"),
    "a runaway config": (lambda home: home.write("config.yaml", BOMB), "aliases"),
    **amount({}, {"too many skills": (lambda home: [home.skill(f"c{n % 50}/s{n}") for n in range(50_050)], "50,000")}),
}


@pytest.mark.parametrize(
    ("kind", "name"), [*((Hermes, name) for name in LIMITS | HERMES_LIMITS), *((OpenClaw, name) for name in LIMITS)]
)
def test_each_limit_is_refused_by_name_under_a_cap_on_memory_and_processor_time(tmp_path, tally, kind, name):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    home, (make, cause) = kind(tmp_path / "user"), (LIMITS | HERMES_LIMITS)[name]
    home.skill("0-fine")
    make(home)
    command = [sys.executable, "-m", "trimtab.cli", "--home", home.path, "status", "--json"]
    status = json.loads(subprocess.run(command, preexec_fn=cap, capture_output=True, check=True).stdout)
    assert (
        any(word in problem["message"] for problem in status["problems"] for word in cause.split("|"))
        and status["skills"]["active"]
    )
    tally("limits passed")
