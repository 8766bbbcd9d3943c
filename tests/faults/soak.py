"""`make soak` sets SOAK, which turns each seeded sample into the whole run."""

import os

SOAK = bool(os.environ.get("SOAK"))


def amount(quick, long):
    return long if SOAK else quick
