"""The Debian package, installed outside the checkout."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from lab.binwake import ROOT
from lab.mysql import PASSWORD
from lab.process import free_port
from lab.serve import call
from support.packages import assert_streams_rows, dpkg, output_of, version_report

pytestmark = pytest.mark.packages


def unit_file(root):
    (path,) = root.glob("**/systemd/system/binwake.service")
    return path


def test_it_streams_rows(installed, connector, mysql, kafka):
    assert_streams_rows(connector(mysql, kafka))


def test_it_runs_the_readmes_line(installed, mysql, kafka):
    mysql.script((ROOT / "examples/shop.sql").read_text())
    line = re.search(r"^\$ binwake (run .*)", (ROOT / "README.md").read_text(), re.M)[1]
    line = line.replace("db1", f"127.0.0.1:{mysql.port}").replace("broker:9092", kafka.address)
    installed(*line.split(), "--until-caught-up", env={"MYSQL_PWD": PASSWORD}).ends()
    rows = [json.loads(record.value)["after"] for record in kafka.read("shop.shop.customers")]
    assert rows == [{"id": 1, "name": "Ada", "email": ""}, {"id": 2, "name": "Bo", "email": ""}]


def test_it_loads_nothing_from_the_checkout(root):
    program = root / "usr/bin/binwake"
    loaded = dict(re.findall(r"(\S+) => (\S+)", output_of("ldd", program)))
    assert not [path for path in loaded.values() if Path(path).is_relative_to(ROOT)]
    report = version_report(program)
    assert report == version_report()
    assert tuple(map(int, re.findall(r"\d+", report["librdkafka"]))) >= (2, 6, 1)
    assert "librdkafka.so.1" not in loaded
    notice = root / "usr/share/doc/binwake/licences/librdkafka.txt"
    assert "Magnus Edenhill" in notice.read_text()


def test_it_depends_on_the_package_of_each_library(deb, root):
    depends = output_of("dpkg-deb", "--field", deb, "Depends")
    needed = re.findall(r"NEEDED.*\[(.*)\]", output_of("readelf", "-d", root / "usr/bin/binwake"))
    assert "libmariadb.so.3" in needed
    for library in needed:
        owners = re.findall(r"^[^:]+", output_of("dpkg-query", "-S", f"*/{library}"), re.M)
        provided = output_of("dpkg-query", "--show", "--showformat=${Provides} ", *owners)
        assert {*owners, *provided.split()} & set(re.split(r"[ ,\n]", depends)), library


def test_lintian_finds_nothing(deb):
    assert output_of("lintian", "--fail-on", "error,warning", deb) == ""


def test_install_makes_the_user_and_enables_nothing_and_purge_keeps_the_state(deb, tmp_path):
    dpkg(tmp_path, "--install", deb)
    user = re.search(r"^binwake:x:(\d+):.*nologin$", (tmp_path / "etc/passwd").read_text(), re.M)
    assert int(user[1]) > 0
    assert not list(tmp_path.glob("etc/systemd/**/binwake.service"))
    postinst = (tmp_path / "var/lib/dpkg/info/binwake.postinst").read_text()
    assert re.findall(r"deb-systemd-invoke (\S+)", postinst) == ["try-restart"]

    config = tmp_path / "etc/binwake/worker.properties"
    config.write_text("group.id=mine\n")
    state = tmp_path / "var/lib/binwake/connectors.kafka.db"
    state.parent.mkdir()
    state.touch()
    dpkg(tmp_path, "--install", deb)
    assert config.read_text() == "group.id=mine\n"
    dpkg(tmp_path, "--purge", "binwake")
    assert not config.exists()
    assert not (tmp_path / "usr/bin/binwake").exists()
    assert state.exists()


def test_systemd_takes_the_unit(root, tmp_path):
    unit = tmp_path / "binwake.service"
    unit.write_text(unit_file(root).read_text().replace("=/usr/bin/", f"={root}/usr/bin/"))
    command = ["systemd-analyze", "verify", "--man=no", "--recursive-errors=no", unit]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    # Its exposure, where 100 is a service with no limits.
    output_of("systemd-analyze", "security", "--offline=yes", "--threshold=20", unit)


def test_the_units_command_serves_and_exits_as_the_unit_expects(installed, root, kafka):
    settings = dict(re.findall(r"^(\w+)=(.*)", unit_file(root).read_text(), re.M))
    words = shlex.split(settings["ExecStart"].replace(" /", f" {root}/"))[1:]
    assert f"{root}/var/lib/{settings['StateDirectory']}" in words
    url = f"http://127.0.0.1:{free_port()}"
    words += [
        "--strict",
        "--set",
        f"listeners={url}",
        "--set",
        f"bootstrap.servers={kafka.address}",
    ]
    installed(*words, "--set", "no.such.key=1").ends(int(settings["RestartPreventExitStatus"]))
    run = installed(*words).until_logged(url)
    run.until("readiness", lambda: call(url, "GET", "/health/ready").status == 200)
    assert call(url, "GET", "/").json["commit"] == version_report()["commit"]
    run.stop()
