"""The processor time that `trimtab watch` takes while the agent does nothing."""

import subprocess
import time

from benchmarks.processes import TRIMTAB, generated, used

SECONDS = 60

if __name__ == "__main__":
    with (
        generated(5000, 500_000) as (_, environment),
        subprocess.Popen([TRIMTAB, "watch"], stderr=subprocess.PIPE, text=True, env=environment) as process,
    ):
        next(line for line in process.stderr if "Audit" in line)
        time.sleep(15)
        before = used(process.pid)[0]
        time.sleep(SECONDS)
        after, memory = used(process.pid)
        process.terminate()
    print(
        f"Idle `watch`, 5,000 skills and 500,000 messages: {(after - before) / SECONDS:.1%} of a core, {memory:.0f} MB"
    )
