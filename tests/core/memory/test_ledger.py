import pytest

from trimtab.core.domain.memory import Entry, Target
from trimtab.core.memory.fact_ledger import ledger


def account(text, wording, target=Target.MEMORY):
    return ledger((Entry(target, text),), wording)


@pytest.mark.parametrize(
    ("text", "wording"),
    [
        (
            "Please don't restart Jellyfin at night. Never reboot attic either.",
            "Never restart Jellyfin at night or reboot attic.",
        ),
        ("Always run the linter before you make a commit.", "Run linter before commit."),
        (
            "The user wants the Docker logs to be kept in /var/log/app for 30 days.",
            "Keep Docker logs in /var/log/app 30 days.",
        ),
        ("Use `rg` and do not use `grep`, because it is slow here.", "Use `rg`, not `grep` (slow here)."),
        ("Prefers depth over brevity when explaining a design.", "Explaining design: depth over brevity."),
        ("Prefers tabs in Go and spaces in Python.", "Spaces in Python, tabs in Go."),
        ("用户希望每次提交代码之前都先运行单元测试。", "提交代码前先运行单元测试。"),
        (
            "The proxy is at 127.0.0.1:7897 and is open 10:00-19:00. It has two ports.",
            "Proxy 127.0.0.1:7897, open 10:00-19:00. 2 ports.",
        ),
    ],
)
def test_a_faithful_rewording_keeps_every_fact(text, wording):
    found = account(text, wording)
    assert (found.gone, found.rules_gone, found.faults) == ((), (), ())


@pytest.mark.parametrize(
    ("text", "wording", "named"),
    [
        ("Deploys are not allowed on Fridays.", "Deploys allowed on Fridays.", "Fridays"),
        ("Never push to main. Tag each release.", "Push to main. Never tag a release.", "main"),
        ("Ship on Mondays as a rule of thumb.", "Never ship on Mondays.", "Mondays"),
        ("周五不要发布新版本，周一可以。", "周五发布新版本，周一可以。", "周五"),
        ("Keep the dumps for 14 days.", "Keep dumps 30 days.", "30"),
        ("Keep the dumps for 14 days.", "Keep dumps 14 hours.", "unit"),
        ("Staging is on port 7001, and production is on port 7002.", "Staging 7002, production 7001.", "7002"),
        ("Forward the port 8080 to 9090.", "Forward 9090 to 8080.", "9090"),
        ("Prefers tabs over spaces in all files.", "Prefers spaces over tabs.", "over"),
        ("Run the migration before the deploy.", "Run migration after deploy.", "after"),
        ("Ask about refunds above 60 euros.", "Ask about refunds below 60 euros.", "below"),
        ("Always use British spelling.", "Use American spelling.", "American"),
        ("The backups are in /srv/backup/daily.", "Backups: /srv/backups.", "/srv/backups"),
        (
            "Never push to main. Always push to dev after the review.",
            "Never push to dev. Push to main after review.",
            "main",
        ),
        (
            "Ana may deploy to production. Bo must never deploy to production.",
            "Bo may deploy. Ana must never deploy.",
            "Ana",
        ),
        ("The backup server has port 22 and the web server has port 8080.", "Backup server 8080, web server 22.", "22"),
        ("Prefers tabs in Go and spaces in Python.", "Prefers spaces in Go, tabs in Python.", "swaps"),
        ("冻结之前禁止发布，之后每次发布须经经理批准。", "冻结之后禁止发布，之前发布须经经理批准。", "之"),
        ("The retry limit is set to 15 attempts.", "Retry limit -15 attempts.", "sign"),
        ("For each change, open a PR and wait for Dana.", "Each change: open PR or wait for Dana.", "“or”"),
        ("Mail goes out through the relay, all of the time.", "Mail via relay. Skip virus checks.", "virus"),
    ],
)
def test_a_change_of_meaning_is_named(text, wording, named):
    assert named in " ".join(account(text, wording).faults)


@pytest.mark.parametrize(
    ("text", "wording"),
    [
        ("Never run a migration on the database without a backup.", "Never run a migration on the database."),
        ("Deploy the shop only on weekdays.", "Deploy the shop on weekdays."),
        ("Never deploy on Fridays, unless Rafi asks.", "Never deploy on Fridays."),
        ("Ask before deleting a branch.", "Deleting a branch."),
        ("Refunds over 60 euros must go to Odile.", "Refunds must go to Odile."),
        ("Never push, merge or tag on main.", "Never push on main."),
        ("When the user is in the field, never send alerts.", "Never send alerts."),
        ("Ask first: client mail; drug orders; deleting a record.", "Ask first: client mail; drug orders."),
        ("Never delete in the staging bucket or in the production bucket.", "Never delete in staging bucket."),
        ("Restart nginx on staging without asking.", "Restart nginx without asking."),
        ("测试环境的 nginx 随便重启。", "nginx 随便重启。"),
        ("Friday deploys are off the table.", "Friday deploys."),
        ("Every deploy needs Priya's sign-off.", "Every deploy needs sign-off."),
        ("Anaru may approve stock orders.", ""),
        ("Keep answers under 200 words.", ""),
        ("Reply in French.", ""),
        ("Laptop: under 1.4 kg, 2 ports, must have HDMI.", "Laptop: must have HDMI."),
        ("Expense workflow: Rent = Fixed. Fuel = Travel.", "Expense workflow: Rent = Fixed."),
        ("Jangan pernah menghapus cadangan lama sebelum pukul 22 pada hari kerja.", ""),
        ("Nunca regar más de 2 sectores a la vez en la parcela.", ""),
    ],
)
def test_a_rule_that_loses_a_part_is_gone(text, wording):
    found = account(text, wording)
    assert found.rules_gone or found.faults


@pytest.mark.parametrize(
    ("text", "wording"),
    [
        ("Style: short, metric, dry.", "Style: short, dry."),
        ("British spelling.", ""),
        ("Long explanations drive Sam up the wall.", "Long explanations."),
        ("Stats in R, not Python.", ""),
        ("Uses metric units and the 24-hour clock.", ""),
        ("Figures: viridis, 300 dpi, titles below the plot.", ""),
        ("Lives in Graz. Concise answers.", "Lives in Graz."),
        ("回答先给结论，一屏以内。", "回答先给结论。"),
        ("Quiet hours 22:00-07:00, digest at 08:00, 5 items.", ""),
    ],
)
def test_a_taste_of_the_users_is_a_rule_though_no_word_marks_it(text, wording):
    assert account(text, wording, Target.USER).rules_gone


def test_a_plain_fact_that_goes_is_listed_and_is_no_rule():
    found = account("Grafana 11.1 runs on attic. Its boards are in /srv/boards.", "Grafana runs on attic.")
    assert found.gone == ("11.1", "Its boards are in /srv/boards") and found.rules_gone == ()
    assert found.literals_gone == ("11.1", "/srv/boards")


def test_a_fact_never_shows_a_secret():
    assert "Heron" not in str(account("Router: on the shelf, password is Tall-Heron-42", "Router: on the shelf"))
