#!/usr/bin/env python3
"""Time `trotter check` on 1,000 scripts: copies of the examples, and the scripts of the conformance cases."""

from __future__ import annotations

import itertools
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COUNT = 1000
SCRIPT = re.compile(r"^-- script\d*(\.pig|\.hql) --\n(.*?)(?=^-- \S+ --$|\Z)", re.MULTILINE | re.DOTALL)


def write_scripts(folder: Path) -> None:
    examples = [(path.suffix, path.read_text()) for path in ROOT.glob("scripts/examples/**/*.[ph][iq][gl]")]
    cases = [
        script
        for path in sorted(ROOT.glob("tests/conformance/**/*.txtar"))
        for script in SCRIPT.findall(path.read_text())
    ]
    copies = list(itertools.islice(itertools.cycle(examples), COUNT // 5))
    rest = COUNT - len(copies)
    for number, (ending, text) in enumerate(copies + [cases[i * len(cases) // rest] for i in range(rest)]):
        (folder / f"{number:04}{ending}").write_text(text)


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="check-") as folder:
        write_scripts(Path(folder))
        times = []
        for _ in range(5):
            start = time.perf_counter()
            done = subprocess.run([sys.argv[1], "check", folder], capture_output=True, text=True, check=False)
            times.append(time.perf_counter() - start)
        print(f"{done.stdout.splitlines()[-1]} Checking took {statistics.median(times):.2f} s.")


if __name__ == "__main__":
    main()
