"""Runs the quick start as it is written. Only its ports are changed, to free ones."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from lab.binwake import BINWAKE, ROOT
from lab.process import free_port, wait_for
from playground import PORTS

pytestmark = pytest.mark.slow

# The paragraph before a block, the block's language, and its text.
STEP = re.compile(r"((?:^[^`\n].*\n)*)\n```(\w+)\n((?s:.*?))^```$", re.MULTILINE)
DONE = "step-done"


class Terminal:
    """A program that reads commands, and prints DONE at the command `marker`."""

    def __init__(self, command, marker, log, **options):
        self.marker, self.log = marker, log
        with log.open("w") as out:
            self.process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=out, stderr=out, text=True, **options
            )

    def type(self, text):
        start = len(self.log.read_text())
        print(text, self.marker, sep="\n", file=self.process.stdin, flush=True)

        def output():
            assert self.process.poll() is None, self.log.read_text()
            return DONE in (text := self.log.read_text()[start:]) and text

        return wait_for(text, output, seconds=240).partition(DONE)[0]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate(timeout=120)


def test_quick_start(tmp_path):
    ports = {name: free_port() for name in PORTS}
    page = (ROOT / "docs/quickstart.md").read_text()
    for name, port in PORTS.items():
        assert f"127.0.0.1:{port}" in page
        page = page.replace(f"127.0.0.1:{port}", f"127.0.0.1:{ports[name]}")
    steps = STEP.findall(page)
    assert len(steps) == page.count("```") // 2
    assert steps.pop(0)[1:] == ("console", "$ make playground\n")

    clone = tmp_path / "clone"
    (clone / "build").mkdir(parents=True)
    (clone / "build/binwake").symlink_to(Path(os.environ.get("BINWAKE", BINWAKE)))
    for folder in ("scripts", "tools"):
        (clone / folder).symlink_to(ROOT / folder)
    flags = " ".join(f"--{name} {port}" for name, port in ports.items())
    # The binary is already built.
    make = ["make", "--assume-old=all", "playground", f"PLAYGROUND_FLAGS={flags}"]
    environment = os.environ | {"HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    with (
        Terminal(make, f"SELECT '{DONE}' AS '';", tmp_path / "mysql.log", cwd=ROOT) as mysql,
        Terminal(
            ["bash", "-e"], f"echo {DONE}", tmp_path / "sh.log", cwd=clone, env=environment
        ) as sh,
    ):
        assert "The source is" in mysql.type("")
        output = ""
        for paragraph, language, text in steps:
            if language == "text":
                # Either topic may come first.
                assert sorted(output.splitlines(), key=lambda line: line[0]) == text.splitlines()
            elif language in ("sh", "sql"):
                output = (sh if language == "sh" else mysql).type(text)
            else:
                assert text.count("\n") <= 10
                (clone / re.search(r"Save this as `(.*?)`", paragraph)[1]).write_text(text)
    assert (mysql.process.returncode, sh.process.returncode) == (0, 0)
    assert not re.search(r"^ERROR \d+", mysql.log.read_text(), re.MULTILINE)
    assert "@example.com" not in sh.log.read_text()
