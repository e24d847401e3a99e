"""Sends SIGKILL to writes on a real disk, at seeded random moments, and checks what the next job finds."""

from __future__ import annotations

import random
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from writes import WRITES, Trial


def main() -> int:
    engine, kills = sys.argv[1], int(sys.argv[2])
    chance = random.Random(1)
    plain = [name for name, write in WRITES.items() if not write.disk]
    names = chance.sample(plain, k=min(kills, len(plain)))
    verdicts: Counter[str] = Counter()
    for number, name in enumerate(names, 1):
        with tempfile.TemporaryDirectory(prefix="kills-") as folder:
            trial = Trial(engine, str(Path(folder, "root").resolve()), WRITES[name])
            started = time.monotonic()
            trial.run(trial.write.command)
            duration = time.monotonic() - started
            while verdicts.total() < kills * number // len(names):
                trial.reset(trial.start_state)
                job = trial.start(trial.write.command)
                # The first part of a run only loads the program.
                time.sleep(chance.uniform(0.2, 1) * duration)
                job.kill()
                job.communicate()
                if job.returncode == -signal.SIGKILL:
                    verdicts[trial.settle()] += 1
                else:
                    duration *= 0.9
    print(f"{verdicts.total()} kills:", dict(verdicts))
    return 0


if __name__ == "__main__":
    sys.exit(main())
