"""With no model, only what can be proved is selected."""

from datetime import date

import pytest

from tests.homes import D
from tests.trims import EXPIRED, acting, items, trim
from trimtab.core.memory.dates import ending_of
from trimtab.core.trim.proofs import without_secrets


@pytest.mark.parametrize(
    "pair",
    [
        ("Staging uses port 7001.", "Production uses port 7001."),
        ("Run the linter before each commit.", "Run the tests before each commit."),
        ("Prefers tabs in Go files.", "Prefers tabs in Python files."),
        ("Prefers tabs over spaces.", "Prefers spaces over tabs."),
        ("Run the migration before the deploy.", "Run the migration after the deploy."),
        ("Run the tests.", "Run the tests in Docker on Fridays."),
        ("Server A backs up to server B nightly.", "Server B backs up to server A nightly."),
        ("Backups of the photos go to /mnt/a every night.", "Backups of the photos go to /mnt/A every night."),
        ("Likes coffee.", "Dislikes coffee."),
        ("Never force-push.", "In the shop repository: rebase first. Never force-push."),
        ("Deploy at any time.", "Deploy at any time. Except on Fridays."),
        ("No deploy on Fridays.", "No, deploy on Fridays."),
        ("The table is read-only.", "The user table is read-only."),
        ("Drop tables freely.", "Staging database rules follow. Drop tables freely."),
        ("Deploys need approval.", "Deploys need approval. That was the old policy."),
        ("The limit is 1.5 GB.", "The limit is 15 GB."),
        ("Use C++ for the driver.", "Use C for the driver."),
        ("测试环境的数据库每天凌晨备份。", "生产环境的数据库每天凌晨备份。"),
        ("周五可以部署", "周五不可以部署"),
        ("先备份再升级", "先升级再备份"),
        ("Sync the photos from alpha to beta.", "Sync the photos from beta to alpha."),
        ("Forward port 8080 to 9090.", "Forward port 9090 to 8080."),
        ("Alice reviews Bob's pull requests.", "Bob reviews Alice's pull requests."),
        ("Der Server darf am Freitag neu gestartet werden.", "Der Server darf am Freitag nicht neu gestartet werden."),
        ("Перезагружать сервер баз данных ночью.", "Не перезагружать сервер баз данных ночью."),
    ],
)
def test_of_entries_that_only_look_alike_none_is_selected(home, pair):
    home.memory(*pair)
    assert acting(trim(home)) == []


@pytest.mark.parametrize(
    ("survivor", "repeat"),
    [
        ("Ask before sending mail to a customer.", "ask before sending mail to a customer"),
        ("Never deploy on Fridays. Backups run nightly.", "Backups run nightly!"),
        ("**Prefers** short answers.", "User prefers short answers."),
        ("提交之前先运行 lint。", "提交之前先运行 lint"),
    ],
)
def test_a_repeat_is_removed_and_its_survivor_is_quoted(home, survivor, repeat):
    first, second = items(home, survivor, repeat)
    assert (first["verdict"], second["verdict"], second["selected"]) == ("KEEP", "REMOVE", True)
    assert second["evidence"] in survivor and second["drops"] == []


def test_of_a_repeat_across_the_files_the_users_copy_stays(home):
    home.memory("Prefers short answers.", file="USER.md")
    first, second = items(home, "Prefers short answers.")
    assert (first["verdict"], second["verdict"]) == ("REMOVE", "KEEP") and "USER.md" in first["reason"]


def test_of_three_copies_one_stays(home):
    found = items(home, "Lint before a commit.", "lint before a commit", "Lint before the commit!")
    assert [item["verdict"] for item in found].count("KEEP") == 1


def test_lines_under_different_headings_are_no_repeats(home):
    home.write("memories/MEMORY.md", "## Staging\n- Backups run nightly.\n## Prod\n- Backups run nightly!\n")
    assert set(home.verdicts()) == {"KEEP"}


def test_what_soul_md_says_is_removed_only_while_it_says_it(home):
    home.write("SOUL.md", "# Soul\n\n- Never message clients after 18:00.\n- The staging port is 7001.\n")
    repeat, conflict = items(home, "Never message clients after 18:00.", "The staging port is 7002.")
    assert (repeat["verdict"], repeat["selected"]) == ("REMOVE", True) and "SOUL.md" in repeat["reason"]
    assert (conflict["verdict"], conflict["kind"]) == ("KEEP", "conflict") and "7002 against 7001" in conflict["reason"]
    proposal = trim(home)["id"]
    home.write("SOUL.md", "# Soul\n")
    assert "no longer reads" in home.refuses("apply", proposal, "--yes")


def test_a_disagreement_never_quotes_a_secret(home):
    home.write("SOUL.md", "The staging database password is Xk9fLq27vBz.\n")
    assert "Xk9fLq27vBz" not in str(items(home, "The staging database password is rotated."))


def test_what_agents_md_says_is_pointed_out(claw):
    claw.write("workspace/AGENTS.md", "Never message clients after 18:00.\n\nThe staging port is 7001.\n")
    found = items(claw, "Never message clients after 18:00.", "The staging port is 7002.")
    assert [(item["verdict"], item["kind"]) for item in found] == [("REMOVE", "duplicate"), ("KEEP", "conflict")]


def test_index_lines_that_copy_or_contradict_claude_md_and_twin_topic_files_are_pointed_out(claude):
    claude.write("CLAUDE.md", "- Run the tests before each push.\n- The dev server is on port 3000.\n")
    folder = claude.notes.rpartition("/")[0]
    for name, body in (("tests", "Tests."), ("server", "Server."), ("deploy", "Ship it."), ("release", "Ship it.")):
        claude.write(f"{folder}/{name}.md", f"---\nname: {name}\n---\n{body}\n")
    copy, conflict, _, twin = items(
        claude,
        "[Tests](tests.md) — Run the tests before each push.",
        "[Server](server.md) — The dev server is on port 4000.",
        "[Deploy](deploy.md) — how to ship",
        "[Release](release.md) — cutting a version",
    )
    assert copy["kind"] == "duplicate" and "CLAUDE.md" in copy["reason"]
    assert (conflict["verdict"], conflict["kind"]) == ("KEEP", "conflict")
    assert "release.md has the same text as deploy.md" in twin["reason"]
    assert acting(trim(claude)) == []


def test_an_end_that_has_passed_is_removed_with_its_date_as_evidence(home):
    (item,) = items(home, EXPIRED)
    assert (item["verdict"], item["selected"], item["evidence"]) == ("REMOVE", True, "3-9 March 2025")


@pytest.mark.parametrize(
    "text",
    [
        "Away in Lisbon 3-9 March 2026; no calls then.",
        "On holiday March 3–9, 2026.",
        "On holiday 3-9\xa0March\xa02026.",
        "The office is closed from 2026-03-03 to 2026-03-09.",
        "The office is closed from 3.3.2026 to 9.3.2026.",
        "Use the back door until 9 March 2026.",
        "Until 2026/03/09, no deploys.",
        "2026年3月3日至3月9日出差，期间不开会。",
    ],
)
def test_an_end_is_read_however_its_date_is_spelled(text):
    assert ending_of(text, date(2026, 10, 1)).proved
    assert ending_of(text, date(2026, 3, 9)) is None


@pytest.mark.parametrize(
    "text",
    [
        "2025-05-01: no deploys on Fridays.",
        "Yesterday the user ruled out MongoDB.",
        "Hôm qua chị dặn, từ nay luôn vậy: đơn bánh kem nào cũng phải hỏi dị ứng đậu phộng.",
        "2025-03-04: user revoked permission to push to the shared drive.",
        "Away 3-9 March; no calls then.",
        "Away from 2025-03-03 to 2099-03-09.",
        "Use the old key until 2025-03-09, then use the new one.",
        "Invoices from 2025-01-01 to 2025-06-30 have the old VAT rate.",
        "The old ledger covers everything until 2025-12-31.",
        "The shop is closed from 2025-12-24 to 2025-12-26 every year.",
        "Was on leave from 2025-01-01 to 2025-06-30.",
        "User is allergic to nuts and is away until 2025-03-01.",
        "Do not deploy to production until 2025-03-01 audit passes",
        "Away 3-9 March 2025; the spare key is with Noor.",
        "Logs of the trip from 2025-03-03 to 2025-03-09 are in ~/trips/lisbon.",
        "剪辑尺度：口头禅和超过1.5秒的停顿可以删，笑声和方言保留；不得调换语句顺序改变原意。每期成片45-60分钟，超了拆上下集。",
    ],
)
def test_a_date_alone_selects_nothing(home, text):
    home.memory(text)
    assert acting(trim(home)) == []


@pytest.mark.parametrize(
    "text",
    [
        "2025-05-01: no deploys on Fridays.",
        "Yesterday the user ruled out MongoDB.",
        "Hôm qua chị dặn: không được đoán.",
    ],
)
def test_a_rule_that_opens_with_a_date_is_not_even_guessed_to_be_over(home, text):
    assert items(home, text)[0]["verdict"] == "KEEP"


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ("SFTP is on port 2222. The password is Tall-Heron-42.", "SFTP is on port 2222."),
        ("Use postgres://ro:heron@db.example/app.", "Use postgres://ro@db.example/app."),
        (
            "Postgres on 5433 password Tall-Heron-42. Never write to it.",
            "Postgres on 5433 password [removed]. Never write to it.",
        ),
        ("Wifi password: Tall-Heron-42. Guests may have it.", "Wifi password: [removed]. Guests may have it."),
        ("DB password is Tall-Heron-42; never use it unasked.", "DB password is [removed]; never use it unasked."),
        ("Router password: Tall-Heron-42", ""),
    ],
)
def test_a_secret_is_cut_out_and_every_other_fact_stays(text, rest):
    assert without_secrets(text) == rest


def test_the_id_of_a_document_is_no_secret_though_its_api_calls_it_a_token(home):
    assert items(home, "New pages go under parent_node_token=Qm7xKd02LpZa9RtYb4WcNe8Vu1h.")[0]["kind"] != "secret"
    assert items(home, "Calls need access_token=Qm7xKd02LpZa9RtYb4WcNe8Vu1h.")[0]["kind"] == "secret"


def test_a_secret_is_selected_and_shown_nowhere(home):
    home.memory("SFTP is on port 2222. The password is Tall-Heron-42.")
    shown = home.run("memory", "trim", "--yes")
    assert home.entries() == ["SFTP is on port 2222."] and "history forget" in shown.err
    stored = "".join(file.read_text() for file in (home.path / "trimtab").glob("*.json*"))
    assert "Heron" not in shown.out + shown.err + stored


def test_a_markdown_file_is_explained_and_repaired(home):
    home.write("memories/MEMORY.md", f"# Notes\n\n- Use tabs.\n- {EXPIRED}\n- Port is 7001.\n")
    assert "Hermes reads it as 1 entry, not 4" in home.json("status")["problems"][0]["message"]
    trim(home, "--yes")
    assert home.read("memories/MEMORY.md") == f"# Notes\n- Use tabs.{D}- Port is 7001."
    assert home.json("status")["problems"] == []


@pytest.mark.parametrize("filler", ["\n", " ", "汉", "a-", "("])
def test_a_huge_run_of_one_character_does_not_stall_the_trim(home, filler):
    """If time grew with the square of the length, this would take many minutes."""
    home.memory(f"Start{filler * 200_000}end", "Use tabs.")
    assert trim(home, "--fit", "70")["items"][-1]["text"] == "Use tabs."
