"""Run clang-tidy on each source file of a build whose inputs have changed since it last passed."""

from __future__ import annotations

import functools
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "trotter", "tidy")
PROJECT_INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)
GCC_ONLY_FLAG = re.compile(r"-fvect-cost-model=\S+")


@functools.cache
def includes(path: Path) -> list[Path]:
    return [ROOT / name for name in PROJECT_INCLUDE.findall(path.read_text()) if (ROOT / name).exists()]


def fingerprint(source: Path, command: str) -> str:
    """Covers the flags, the checks, the pinned tools and libraries, and every project file that `source` reads."""
    inputs = [source]
    for path in inputs:
        inputs += [header for header in includes(path) if header not in inputs]
    digest = hashlib.sha256(command.replace(os.environ["TROTTER_ENV"], "").replace(str(ROOT), "").encode())
    for path in [*inputs, ROOT / ".clang-tidy", ROOT / "environment.yml"]:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def passes(entry: dict[str, str], database: Path) -> bool:
    source = Path(entry["file"])
    mark = PASSED / fingerprint(source, entry["command"])
    if mark.exists():
        return True
    done = subprocess.run(
        ["clang-tidy", "--quiet", "-p", database, source], capture_output=True, text=True, check=False
    )
    print(f"clang-tidy {source.relative_to(ROOT)}", flush=True)
    if done.returncode:
        print(done.stdout, done.stderr, flush=True)
        return False
    mark.touch()
    return True


def main() -> int:
    build, *chosen = (Path(argument).resolve() for argument in sys.argv[1:])
    commands = GCC_ONLY_FLAG.sub("", (build / "compile_commands.json").read_text())
    database = build / "tidy"
    database.mkdir(exist_ok=True)
    (database / "compile_commands.json").write_text(commands)
    PASSED.mkdir(parents=True, exist_ok=True)
    entries = [entry for entry in json.loads(commands) if not chosen or Path(entry["file"]) in chosen]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda entry: passes(entry, database), entries))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
