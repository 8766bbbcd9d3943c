import gzip
import json
import subprocess
from pathlib import Path

import pytest

from tests.homes import Home
from tests.hosts import ClaudeCode, Folder, OpenClaw

VALUE = "Fakepw742x"


def holders(folder, value=VALUE):
    return {
        str(file.relative_to(folder))
        for file in folder.rglob("*")
        if file.is_file() and value.encode() in file.read_bytes()
    }


@pytest.fixture
def leaky(home):
    home.memory("Use tabs.", f"The shop database password is {VALUE}.")
    home.write("memory-bank/shop.md", f"# Shop\n\nType {VALUE} when it asks.\n")
    home.skill("db", f"Connect:\r\n```bash\r\nPGPASSWORD='{VALUE}' psql shop\r\n```\r\n")
    home.write("skills/db/scripts/dump.py", f"connect(password='{VALUE}')\n").chmod(0o755)
    home.write("skills/db/references/old.txt", f"Caf\xe9 {VALUE}\n".encode("latin-1"))
    home.skill(".archive/older", f"mysql -u shop -p{VALUE}\n")
    return home


def redact(home, *options):
    return home.json("secrets", "redact", *(secret["id"] for secret in home.json("secrets")), *options)


def test_each_value_is_listed_once_with_all_its_places_and_never_shown(leaky):
    (secret,) = leaky.json("secrets")
    assert secret["kind"] == "password"
    assert {(place["path"], place["line"]) for place in secret["places"]} == {
        ("memories/MEMORY.md", 3),
        ("memory-bank/shop.md", 3),
        ("skills/db/SKILL.md", 7),
        ("skills/db/scripts/dump.py", 1),
        ("skills/db/references/old.txt", 1),
        ("skills/.archive/older/SKILL.md", 5),
    }
    proposed = leaky.run("secrets", "redact", secret["id"].upper())
    (waiting,) = leaky.inbox()
    shown = [leaky.run("secrets"), proposed, leaky.run("show", waiting), leaky.run("show", waiting, "--json")]
    shown += [leaky.run("apply", waiting, "--yes"), leaky.run("show", waiting), leaky.run("undo", waiting, "--yes")]
    assert all(result.code == 0 and VALUE not in result.out + result.err for result in shown)


def test_one_change_replaces_it_everywhere_and_can_be_undone(leaky):
    before, done = leaky.tree(), redact(leaky, "--yes")
    assert all(path.startswith("trimtab/blobs/") for path in holders(leaky.path))
    assert leaky.entries()[1] == "The shop database password is ${PGPASSWORD}."
    assert 'PGPASSWORD="${PGPASSWORD}" psql shop\r\n' in leaky.read("skills/db/SKILL.md")
    assert "These scripts now need PGPASSWORD in their environment: skills/db/scripts/dump.py." in done["notes"]
    assert any(note.startswith("Rotate") for note in done["notes"]) and len(leaky.json("history")) == 1
    leaky.undo()
    assert leaky.tree() == before


def test_after_the_erasure_it_is_only_where_the_redaction_said(leaky):
    other, same = Home(leaky.path / "profiles/work"), Home(leaky.path / "profiles/shop")
    for profile in (other, same):
        profile.write("config.yaml", "{}")
        profile.memory(f"Database password: {VALUE}")
        profile.json("status")
    other.memory("The agent has since replaced it.")
    leaky.write(".env", f"DB_PASSWORD={VALUE}\n")
    leaky.write("skills/.curator_backups/1/skills.tar.gz", gzip.compress(VALUE.encode() * 9))
    leaky.conversation("c1", f"It is {VALUE}")
    leaky.run("audit")  # leaves a trim in the inbox
    leaky.json("skills", "try", f"open the shop with {VALUE}", "--save", "db")
    done = redact(leaky, "--yes", "--erase")
    named = set(done["secrets"][0]["out_of_reach"])
    assert named == {".env", "state.db", "skills/.curator_backups/1/skills.tar.gz", "profiles/shop/memories/MEMORY.md"}
    assert list(done["erased"]["left"]) == ["shop"] and any("profile shop has it too" in note for note in done["notes"])
    assert all(path in named or path.startswith("profiles/shop/trimtab/") for path in holders(leaky.path))
    assert not holders(Path.home() / ".cache") and leaky.json("history")
    assert "erased" in leaky.refuses("undo", done["id"], "--yes")


def test_history_forget_erases_a_redaction_later(leaky):
    done = redact(leaky, "--yes")
    assert leaky.json("history", "forget", done["id"], "--yes")["secrets"] == 1 and not holders(leaky.path)


def test_it_says_which_files_git_tracks(leaky):
    for command in (["init", "-q"], ["add", "skills/db/SKILL.md"]):
        subprocess.run(["git", *command], cwd=leaky.path, check=True)
    assert redact(leaky, "--dry-run")["secrets"][0]["tracked_by_git"] == ["skills/db/SKILL.md"]


def test_what_the_agent_adds_meanwhile_stays_but_a_changed_line_outdates_it(leaky):
    waiting = redact(leaky)["id"]
    script = leaky.read("skills/db/scripts/dump.py")
    leaky.write("skills/db/scripts/dump.py", script.replace("connect", "login"))
    assert "Outdated" in leaky.refuses("apply", waiting, "--yes")
    leaky.write("skills/db/scripts/dump.py", script)
    leaky.memory("New fact.", *leaky.entries())
    leaky.json("apply", waiting, "--yes")
    assert leaky.entries()[0] == "New fact." and VALUE not in leaky.read("memories/MEMORY.md")


def test_a_word_is_replaced_only_where_it_reads_as_a_secret(home):
    home.memory("Guest wifi password: sunflower")
    home.skill("garden", "Water the sunflower daily.\n")
    done = redact(home, "--yes", "--erase", "--as", "GUEST_WIFI")
    assert home.entries() == ["Guest wifi password: ${GUEST_WIFI}"] and "sunflower" in home.read(
        "skills/garden/SKILL.md"
    )
    assert done["secrets"][0]["out_of_reach"] == ["skills/garden/SKILL.md"]
    assert len(holders(home.path, "sunflower")) == 2  # the skill, and Trimtab's copy of it


def test_a_longer_secret_that_starts_with_it_is_left_whole_and_gets_a_name_of_its_own(home):
    home.skill("a", f"DB_PASSWORD={VALUE}\nDB_PASSWORD={VALUE}9z\nor try {VALUE}9z\n")
    short, long = (secret["id"] for secret in home.json("secrets"))
    home.json("secrets", "redact", short, "--yes")
    assert home.read("skills/a/SKILL.md").count(f"{VALUE}9z") == 2
    assert home.json("secrets", "redact", long, "--yes")["secrets"][0]["variable"] == "DB_PASSWORD_2"


def test_a_full_memory_file_only_warns_and_no_entry_is_hidden_from_the_model(home):
    entry = f"Check with curl -u shop:{VALUE} https://shop.example"
    home.memory(entry)
    home.limit(len(entry))
    done = redact(home, "--yes", "--as", "SHOP_ADMIN_PASSWORD")
    assert home.entries() == [entry.replace(VALUE, "<SHOP_ADMIN_PASSWORD>")] and "over its cap" in done["warnings"][0]


def test_a_skill_that_is_not_the_homes_own_is_named_and_left(home, tmp_path):
    outside = Home(tmp_path / "outside").skill("shared", f"password: {VALUE}\n")
    home.write("config.yaml", f"skills:\n  external_dirs: [{outside.parent}]\n")
    (secret,) = home.json("secrets")
    assert "not this home's own" in home.refuses("secrets", "redact", secret["id"], "--yes")
    home.memory(f"password: {VALUE}")
    assert redact(home, "--yes")["secrets"][0]["out_of_reach"] == [str(outside / "SKILL.md")]
    assert VALUE in (outside / "SKILL.md").read_text()


@pytest.mark.parametrize("arguments", [["00000000"], ["ID", "--as", "no good"]])
def test_a_wrong_id_or_name_changes_nothing(leaky, arguments):
    (secret,) = leaky.json("secrets")
    assert leaky.refuses("secrets", "redact", *(secret["id"] if word == "ID" else word for word in arguments), "--yes")


@pytest.mark.parametrize("command", ["memory trim", "secrets redact"])
def test_taking_a_secret_out_of_memory_says_that_the_provider_may_have_it(home, command):
    home.write("config.yaml", "memory:\n  provider: honcho\n")
    home.memory("Use tabs.", "Kata sandi router dan printer kantor: Contoh#Mawar8821")
    done = home.json("memory", "trim", "--yes") if command == "memory trim" else redact(home, "--yes")
    assert "Mawar" not in home.read("memories/MEMORY.md") and any("provider honcho" in note for note in done["notes"])


def test_a_trim_only_offers_to_cut_what_merely_looks_like_a_password(home):
    home.memory("Use tabs.", "Kontori printeri salasõna: Lilled4417")
    item = home.json("memory", "trim")["items"][1]
    assert (item["kind"], item["selected"]) == ("secret", False) and "Lilled" not in item["text"]


@pytest.mark.parametrize("kind", [OpenClaw, ClaudeCode, Folder])
def test_it_works_on_the_other_hosts(kind, tmp_path):
    home = kind(tmp_path / "other")
    home.skill("db", f"password: {VALUE}\n")
    redact(home, "--yes", "--erase")
    assert not holders(tmp_path) and not holders(Path.home())


def test_frontmatter_and_json_still_parse(home):
    body = "\n".join(["MIIEpAfake" * 6] * 4)
    key = f"-----BEGIN PRIVATE KEY-----\n{body}\n-----END PRIVATE KEY-----\n"
    home.skill("db", header=f"metadata: {{password: {VALUE}}}\n")
    home.write("skills/db/account.json", json.dumps({"private_key": key}))
    redact(home, "--yes")
    assert "MIIE" not in json.loads(home.read("skills/db/account.json"))["private_key"]
    assert home.json("status")["problems"] == []


def test_what_cannot_be_rewritten_is_named_and_no_copy_of_it_is_kept(home):
    home.skill("db", f"password: {VALUE}\nThe tag is a{VALUE}b.\n")
    home.write("skills/db/wide.txt", f"password: {VALUE}".encode("utf-16"))
    left = redact(home, "--yes", "--erase")["secrets"][0]["out_of_reach"]
    assert left == ["skills/db/SKILL.md", "skills/db/wide.txt"] and holders(home.path) == {"skills/db/SKILL.md"}


def test_a_name_is_made_of_no_secret_and_stands_for_only_one(home):
    home.memory("Wifi password: sunflowerx", f"Tablet sunflowerx password: {VALUE}")
    word, value = (secret["id"] for secret in home.json("secrets"))
    assert home.json("secrets", "redact", value, "--yes")["secrets"][0]["variable"] == "TABLET_PASSWORD"
    assert "another secret" in home.refuses("secrets", "redact", word, "--yes", "--as", "TABLET_PASSWORD")
    home.write(".env", "WIFI_PASSWORD=other\n")
    notes = home.json("secrets", "redact", word, "--dry-run", "--as", "WIFI_PASSWORD")["notes"]
    assert any("already has another value" in note for note in notes)


def test_a_known_word_is_replaced_after_any_label_of_a_secret(home):
    home.skill("db", "Connect to postgres://shop:shop_door@db.example/shop\n")
    home.write("skills/db/compose.yml", "POSTGRES_PASSWORD: shop_door\n")
    assert redact(home, "--yes", "--erase")["secrets"][0]["out_of_reach"] == [] and not holders(home.path, "shop_door")
