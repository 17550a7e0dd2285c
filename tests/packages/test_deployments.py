"""The commands and configs of the compose and Kubernetes examples, run without an engine."""

import pytest
import yaml

from lab.binwake import ROOT
from lab.mysql import PASSWORD
from lab.process import free_port
from lab.serve import call

pytestmark = pytest.mark.packages


def overrides(settings):
    return [f"--set={key}={value}" for key, value in settings.items()]


def test_composes_connector_publishes_its_rows(installed, own_mysql, kafka):
    folder = ROOT / "examples/compose"
    service = yaml.safe_load((folder / "compose.yaml").read_text())["services"]["binwake"]
    source, mounted, _ = service["volumes"][0].split(":")
    own_mysql.script("REVOKE ALL ON *.* FROM cdc; CREATE DATABASE shop")
    own_mysql.script((folder / "shop.sql").read_text())
    addresses = {
        "bootstrap.servers": kafka.address,
        "schema.history.internal.kafka.bootstrap.servers": kafka.address,
        "database.hostname": "127.0.0.1",
        "database.port": own_mysql.port,
    }
    command = [folder / source if word == mounted else word for word in service["command"]]
    variables = dict.fromkeys(service["environment"], PASSWORD)
    installed(*command, *overrides(addresses), "--until-caught-up", env=variables).ends()
    assert len(kafka.read("db1.shop.orders")) == 2


def test_stateful_sets_worker_answers_its_probes_and_needs_a_login(installed, kafka, tmp_path):
    documents = yaml.safe_load_all((ROOT / "examples/kubernetes.yaml").read_text())
    objects = {each["kind"]: each for each in documents}
    (container,) = objects["StatefulSet"]["spec"]["template"]["spec"]["containers"]
    for name, text in objects["ConfigMap"]["data"].items():
        (tmp_path / name).write_text(text)
    url = f"http://127.0.0.1:{free_port()}"
    settings = {"bootstrap.servers": kafka.address, "listeners": url}
    command = [word.replace("/config/", f"{tmp_path}/") for word in container["args"]]
    run = installed(*command, *overrides(settings), env={"API_PASSWORD": PASSWORD})
    run.until_logged(url)
    for probe in ("livenessProbe", "readinessProbe"):
        path = container[probe]["httpGet"]["path"]
        run.until(probe, lambda path=path: call(url, "GET", path).status == 200)
    assert call(url, "GET", "/connectors").status == 401
    run.stop()
