from trimtab.core.audit.daily import conclude
from trimtab.core.audit.disk_scan import DiskScanner
from trimtab.core.survey import audit_of, take_survey

EVENT = "Away in Salzburg until 2025-03-04."


def audited(workspace):
    survey = take_survey(workspace)
    alerts = audit_of(workspace, survey, DiskScanner())
    conclude(workspace, survey.snapshot, alerts, survey.trim)
    return {alert.finding.rule: alert.finding.severity for alert in alerts}


def test_each_check_finds_its_entry_and_what_is_proved_comes_with_its_remedy(home):
    home.skill(".archive/old-way")
    home.skill("tool")
    home.write("skills/tool/scripts/go.sh", "echo")
    home.memory(
        "Never deploy on Fridays.",
        EVENT,
        "The router password is Heron-4471x",
        "Postgres is at 16.2.1 on the NAS.",
        "Rotating logs: 1) stop the writer 2) move the file aside 3) start the writer 4) compress the old file",
        "For deploys see skill `old-way`.",
        "TODO: renew the domain.",
        "Always " + "label every cable in the rack, " * 14 + "and so on.",
    )
    before, found = home.tree(), home.findings("audit")
    assert {one["rule"]: one["line"] for one in found} == {
        "dated-entry": 3,
        "secret": 5,
        "stamp-without-rule": 7,
        "procedure-without-skill": 9,
        "missing-skill": 11,
        "fails-keep-test": 13,
        "long-entry": 15,
        "unsandboxed-scripts": None,
    }
    waiting = home.inbox()
    mended = {one["rule"] for one in found if waiting.get(one["proposal"]) == "ready"}
    assert mended == {"dated-entry", "secret", "missing-skill"}  # a guess is never left ready to apply
    assert home.tree() == before and home.findings("audit") == found and home.inbox() == waiting


def test_a_sandbox_and_a_clean_home_keep_cron_quiet(home):
    home.write("config.yaml", "terminal: {backend: docker}")
    home.skill("tool")
    home.write("skills/tool/scripts/go.sh", "echo")
    home.memory("Pin Postgres to 16.2.1: later versions break the importer.", "The NAS is 192.168.10.5.")
    result = home.run("audit", "--quiet")
    assert (result.code, result.out, result.err) == (0, "", "")


def test_an_alert_escalates_after_days_without_shrinking_and_a_gap_is_reported(home):
    home.limit(100)
    home.memory(EVENT, "Use tabs in every file that the build tool has to read, ok.")
    assert [audited(home.later(days))["over-soft-cap"] for days in range(4)] == ["medium"] * 3 + ["high"]
    home.memory(EVENT, "Use tabs in every file that the build tool has to read.")
    assert audited(home.later(4)) == {"over-soft-cap": "medium", "dated-entry": "medium"}
    assert "audit-overdue" in audited(home.later(5.6)) and len(home.inbox()) == 1


def test_a_file_that_is_full_of_needed_entries_never_escalates(home):
    home.limit(57)
    home.memory("Use tabs in every file that the build tool has to read.")
    assert {audited(home.later(days))["over-soft-cap"] for days in range(5)} == {"medium"} and home.inbox() == {}


def test_read_only_an_audit_writes_nothing(home):
    home.memory(EVENT)
    assert "dated-entry" in home.run("--read-only", "audit").out and not (home.path / "trimtab").exists()
