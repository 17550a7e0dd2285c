"""Runs the destinations' contract test on those that need a server, which it starts."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from lab.binwake import ROOT
from lab.connect import connector_config, worker_config
from lab.kafka import Kafka
from lab.mysql import PASSWORD, MySql
from lab.process import write_properties


def main() -> int:
    with (
        tempfile.TemporaryDirectory() as folder,
        MySql(Path(folder, "mysql")) as target,
        Kafka(Path(folder, "kafka")) as kafka,
    ):
        settings = worker_config(kafka, "contract") | connector_config(target, kafka, "contract", 1)
        config = write_properties(Path(folder, "kafka.properties"), settings)
        target.add_user("writer", "ALL")
        url = f"mysql://writer:{PASSWORD}@127.0.0.1:{target.port}"
        command = [str(ROOT / "build/sanitized/unit_tests"), "--gtest_filter=OnServers/*"]
        environment = os.environ | {"BINWAKE_TEST_TARGET": url, "BINWAKE_TEST_KAFKA": str(config)}
        return subprocess.run(command, env=environment, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
