"""Lints the Dockerfile and the compose and Kubernetes examples. None of it needs an engine."""

import os
import subprocess

from lab.binwake import ROOT
from lab.cache import deployment_linters, docker_compose


def deployment_files_hold() -> bool:
    linters = deployment_linters()
    commands = [
        [linters / "hadolint", "packaging/Dockerfile"],
        [linters / "kubernetes-validate", "--strict", "--quiet", "examples/kubernetes.yaml"],
        [docker_compose(), "--file", "examples/compose/compose.yaml", "config", "--quiet"],
    ]
    environment = os.environ | {"MYSQL_PASSWORD": "unused"}
    results = [
        subprocess.run(list(map(str, each)), cwd=ROOT, env=environment, check=False)
        for each in commands
    ]
    return all(result.returncode == 0 for result in results)
