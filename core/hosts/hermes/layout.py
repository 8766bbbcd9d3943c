"""Where things are in a Hermes home."""

from trimtab.core.domain.memory import Target

NAME = "hermes"

CONFIG = "config.yaml"
MEMORY_FILES = {Target.MEMORY: "memories/MEMORY.md", Target.USER: "memories/USER.md"}
SKILLS = "skills"
ARCHIVE = ".archive"  # inside SKILLS
USAGE = "skills/.usage.json"
BUNDLED = "skills/.bundled_manifest"
HUB = "skills/.hub/lock.json"
CURATOR_STATE = "skills/.curator_state"
JOBS = "cron/jobs.json"
STATE = "trimtab"

LOCKED = (*MEMORY_FILES.values(), USAGE)  # each has a `.lock` beside it
MARKERS = (CONFIG, "memories", SKILLS)  # a home that has been used has one of these
