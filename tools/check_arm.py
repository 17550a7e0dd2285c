"""Has Clang read each unit of build/clang as for 64-bit Arm. Nothing is linked or run."""

import json
import os
import shlex
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor

from lab.binwake import ROOT

# A few libraries keep a header in the host's own folder. Arm's libc and libstdc++ come before it.
HOST_HEADERS = f"/usr/include/{sysconfig.get_config_var('MULTIARCH')}"
FLAGS = ["--target=aarch64-linux-gnu", "-fsyntax-only", "-idirafter", HOST_HEADERS]


def compiles(entry: dict[str, str]) -> bool:
    command = [*shlex.split(entry["command"]), *FLAGS]
    return subprocess.run(command, cwd=entry["directory"], check=False).returncode == 0


def main() -> int:
    entries = json.loads((ROOT / "build/clang/compile_commands.json").read_text())
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(compiles, entries))
    print(f"{sum(results)} of {len(results)} units compile for aarch64")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
