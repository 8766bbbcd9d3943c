"""A command that only reads reports what it can, whatever is wrong with Trimtab's own folder or with its streams."""

import errno
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.reading import HOSTS, DemoHome

NOBODY = 65534


@pytest.fixture(params=HOSTS)
def public(request, monkeypatch):
    """A home that anybody may read."""
    with TemporaryDirectory() as user:
        monkeypatch.setenv("HOME", user)
        home = DemoHome(Path(user).resolve() / "demo", request.param)
        for path in (Path(user), *Path(user).rglob("*")):
            path.chmod(path.stat().st_mode | (0o555 if path.is_dir() else 0o444))
        yield home


@contextmanager
def shut_out_of(path):
    """No mode stops root, who therefore becomes somebody else."""
    mode, user = path.stat().st_mode, os.geteuid()
    path.chmod(0)
    os.seteuid(user or NOBODY)
    try:
        yield
    finally:
        os.seteuid(user)
        path.chmod(mode)


def test_a_user_who_may_not_open_the_state_is_told_so_and_shown_the_rest(public):
    usual = public.read_all("--read-only")
    with shut_out_of(public.all_state):
        results = public.read_all() | {"status": public.run("--read-only status")}
    assert {name: result.err for name, result in results.items() if result.code > usual[name].code} == {}
    assert all(result.out or not usual[name].out for name, result in results.items())
    assert [name for name, result in results.items() if "Permission denied" not in result.out + result.err] == []
    assert len(results["skills list"].out.splitlines()) >= len(usual["skills list"].out.splitlines())


def test_on_a_full_disk_every_report_is_still_printed(public, monkeypatch):
    (public.state / "versions.jsonl").unlink()
    usual, opening = public.read_all("--read-only"), os.open

    def full(path, flags, *rest, **options):
        if flags & (os.O_WRONLY | os.O_RDWR):
            raise OSError(errno.ENOSPC, "No space left on device", str(path))
        return opening(path, flags, *rest, **options)

    monkeypatch.setattr(os, "open", full)
    results = public.read_all()
    assert {name: (r.code, r.out) for name, r in results.items()} == {n: (r.code, r.out) for n, r in usual.items()}
    assert "No space left" in results["status"].err


def test_a_journal_that_cannot_be_read_stops_changes_but_not_reports(home):
    home.memory("Use tabs.", "Spare.")
    (home.path / "trimtab/journal.jsonl").mkdir(parents=True)
    assert [problem["path"] for problem in home.json("status")["problems"]] == ["trimtab/journal.jsonl"]
    assert "journal.jsonl" in home.refuses("memory", "remove", "Spare", "--yes")


@pytest.mark.parametrize(
    ("command", "code", "said"),
    [
        ("<&-", 0, ""),
        ("memory remove Spare <&-", 0, "It waits in the inbox"),
        ("memory add - --yes <&-", 1, "trimtab: "),
        ("history forget {removal}.1 <&-", 1, "add --yes"),
        ("status >&-", 0, ""),
        ("show nothing --json 2>&-", 1, ""),
    ],
)
def test_a_closed_stream_reads_as_empty_and_approves_nothing(home, command, code, said):
    home.memory("Use tabs.", "Spare.", "The key is under the blue pot.")
    removal = home.json("memory", "remove", "blue pot", "--yes")["id"]
    line = f"{sys.executable} -m trimtab.cli --home {home.path} {command.format(removal=removal)}"
    result = subprocess.run(line, shell=True, capture_output=True, text=True, check=False)
    assert (result.returncode, "Traceback" in result.stderr, "trimtab: " in result.stdout) == (code, False, False)
    assert said in result.stderr and home.entries() == ["Use tabs.", "Spare."]
    assert "blue pot" in home.run("memory", "removed").out
