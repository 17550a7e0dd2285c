"""Runs the destinations' contract test on those that need a server, which it starts."""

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
        url = f"mysql://writer:{PASSWORD}@127.0.0.1:{target.port}"
        command = [str(ROOT / "build/sanitized/unit_tests"), "--gtest_filter=OnServers/*"]
        environment = os.environ | {"BINWAKE_TEST_TARGET": url}
        return subprocess.run(command, env=environment, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
