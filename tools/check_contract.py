"""Runs the destinations' tests that need a server, which it starts."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from lab.binwake import ROOT
from lab.mysql import PASSWORD, MySql


def main() -> int:
    with tempfile.TemporaryDirectory() as folder, MySql(Path(folder)) as target:
        target.add_user("writer", "ALL")
        types = [(ROOT / f"tests/sql/types_{part}.sql").read_text() for part in ("schema", "rows")]
        target.script("CREATE DATABASE types; USE types; SET @base = 0;" + "".join(types))
        url = f"mysql://writer:{PASSWORD}@127.0.0.1:{target.port}"
        command = [str(ROOT / "build/sanitized/unit_tests"), "--gtest_filter=OnServers/*"]
        environment = os.environ | {"BINWAKE_TEST_TARGET": url}
        return subprocess.run(command, env=environment, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
