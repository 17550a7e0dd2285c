"""Runs every static check and says which failed. With --format, rewrites the files instead."""

import subprocess
import sys
from collections.abc import Callable

from check_deployment import deployment_files_hold
from check_layers import find_shared_names, find_violations
from check_messages import find_connect_keys
from lab.binwake import ROOT
from lab.cache import biome
from tidy import tidy_all

CPP_PATTERNS = ("src/**/*.h", "src/**/*.cc", "tests/**/*.cc", "tools/**/*.h", "tools/**/*.cc")
CPP_FILES = [str(path) for pattern in CPP_PATTERNS for path in ROOT.glob(pattern)]
SHELL_FILES = [
    ".ci/run",
    "packaging/build-deb",
    *(str(path) for path in (ROOT / "scripts").iterdir()),
]


def succeeds(*command: str) -> bool:
    return subprocess.run(command, cwd=ROOT, check=False).returncode == 0


def layers_hold() -> bool:
    violations = find_violations() + find_shared_names() + find_connect_keys()
    for violation in violations:
        print(violation)
    return not violations


CHECKS: dict[str, Callable[[], bool]] = {
    "layers": layers_hold,
    "clang-format": lambda: succeeds("clang-format", "--dry-run", "--Werror", *CPP_FILES),
    "ruff format": lambda: succeeds("ruff", "format", "--check", "--quiet"),
    "ruff": lambda: succeeds("ruff", "check", "--quiet"),
    "mypy": lambda: succeeds("mypy"),
    "biome": lambda: succeeds(str(biome()), "ci", "--error-on-warnings"),
    "shellcheck": lambda: succeeds("shellcheck", *SHELL_FILES),
    "deployment files": deployment_files_hold,
    "clang-tidy": tidy_all,
}


def main() -> int:
    if sys.argv[1:] == ["--format"]:
        results = [
            succeeds("clang-format", "-i", *CPP_FILES),
            succeeds("ruff", "format", "--quiet"),
            succeeds("ruff", "check", "--fix", "--quiet"),
            succeeds(str(biome()), "check", "--write"),
        ]
    else:
        results = []
        for name, check in CHECKS.items():
            results.append(check())
            print(f"{name}: {'ok' if results[-1] else 'FAILED'}", flush=True)
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
