"""Score the review with no model, on model-labelled messages. Add any argument to see what it proposes."""

import json
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.homes import Home
from tests.transcripts import Transcript

if __name__ == "__main__":
    found = Counter()
    for line in (Path(__file__).parent / "data/review-messages.jsonl").read_text().splitlines():
        row = json.loads(line)
        with TemporaryDirectory() as folder:
            Transcript(home := Home(Path(folder))).turn(row["text"])
            proposed = [proposal["items"][-1]["text"] for proposal in home.json("review")["proposals"]]
        found[row["keep"], bool(proposed)] += 1
        if sys.argv[1:] and (proposed or row["keep"]):
            print(row["keep"], row["text"], "=>", proposed)
    for keep, label in ((True, "requests to remember"), (False, "other messages")):
        print(f"{label}: {found[keep, True]} of {found[keep, True] + found[keep, False]} give a proposal")
