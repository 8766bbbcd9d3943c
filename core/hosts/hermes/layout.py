"""Where things are in a Hermes home."""

from trimtab.core.domain.memory import Target

NAME = "hermes"

CONFIG = "config.yaml"
SOUL = "SOUL.md"
MEMORY_FILES = {Target.MEMORY: "memories/MEMORY.md", Target.USER: "memories/USER.md"}
BANK = "memory-bank"
SKILLS = "skills"
ARCHIVE = ".archive"  # inside SKILLS
USAGE = "skills/.usage.json"
BUNDLED = "skills/.bundled_manifest"
HUB = "skills/.hub/lock.json"
CURATOR_STATE = "skills/.curator_state"
SUPPRESSED = "skills/.curator_suppressed"
BACKUPS = "skills/.curator_backups"
REPORTS = "logs/curator"
PENDING = {"memory": "pending/memory", "skill_manage": "pending/skills"}  # by the tool whose writes wait there
TERMINAL = "terminal"  # the tool that runs commands
TRANSCRIPTS = "state.db"
HOOK_CONSENT = "shell-hooks-allowlist.json"
JOBS = "cron/jobs.json"
SCRIPTS = "scripts"  # those that jobs run
JOBS_LOCK = "cron/.jobs.lock"
BUNDLES = "skill-bundles"
WEBHOOKS = "webhook_subscriptions.json"
GATEWAY = "gateway.json"  # the older place for the settings of chat platforms
UPDATE_CHECK = ".update_check"  # names the release that wrote it
STATE = "trimtab"
CREATE_DIR = "<create_dir>"  # how stored paths spell a `skills.create_dir` that is outside the home
# Only releases after 0.19.0 have these.
SKILL_LOCKS = "skills/.locks"
LEDGER = "skills/.curator_ledger.jsonl"
LEDGER_BLOBS = ".curator_backups/blobs"
MIRRORS = "_org"  # inside SKILLS: a folder for each organisation whose skills are synced
ACTIVE_MIRROR = "skills/_org/.active_org"
DELETED_PROFILES = "profiles/.deleted"
NEWER_FILES = (SKILL_LOCKS, LEDGER, ACTIVE_MIRROR, DELETED_PROFILES)

LOCKED = (*MEMORY_FILES.values(), USAGE)  # each has a `.lock` beside it
MARKERS = (CONFIG, "memories", SKILLS)  # a home that has been used has one of these
READ_FILES = (CONFIG, SOUL, HUB, JOBS, WEBHOOKS, GATEWAY, *LOCKED)  # a snapshot's sources, besides skills and bundles
