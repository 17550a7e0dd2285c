import itertools
import os
import re
import shutil
from types import SimpleNamespace

import pytest

from lab.connect import Connect, worker_config
from lab.kafka import Kafka
from lab.mysql import MySql
from lab.process import free_port
from lab.registry import Registry
from lab.releases import RELEASE
from support.connector import Connector
from support.debezium import Debezium
from support.pipeline import Pipeline
from support.program import Program
from support.serving import Workers

pytest.register_assert_rewrite("support.differential")

NUMBERS = itertools.count(1)
# Its own default depends on the number of cores.
os.environ.setdefault("BINWAKE_WORKERS", "2")


def pytest_collection_modifyitems(config, items):
    """Leaves out the tests of what the chosen server does not have."""

    def applies(item):
        return all(mark.args[0] for mark in item.iter_markers("only_if"))

    config.hook.pytest_deselected(items=[item for item in items if not applies(item)])
    items[:] = filter(applies, items)


def running(server):
    with server:
        yield server
    shutil.rmtree(server.folder / "data", ignore_errors=True)


@pytest.fixture(scope="session")
def mysql(tmp_path_factory):
    options = ["--loose-mysql-native-password=ON", "--max-allowed-packet=256M"]
    yield from running(MySql(tmp_path_factory.mktemp("mysql"), options))


@pytest.fixture(scope="session")
def mysql_without_gtids(tmp_path_factory):
    no_tls = "--tls-version=" if RELEASE.is_mysql_from(8) else "--skip-ssl"
    options = [no_tls, "--binlog-checksum=NONE"]
    yield from running(MySql(tmp_path_factory.mktemp("mysql"), options, gtids=False))


@pytest.fixture(params=["gtids", "positions"])
def each_mysql(request):
    return request.getfixturevalue("mysql" if request.param == "gtids" else "mysql_without_gtids")


@pytest.fixture
def own_mysql(tmp_path):
    """For a test that restarts the server or damages its log."""
    yield from running(MySql(tmp_path / "mysql"))


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    yield from running(Kafka(tmp_path_factory.mktemp("kafka")))


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    yield from running(Registry(tmp_path_factory.mktemp("registry")))


@pytest.fixture(scope="module")
def connect(tmp_path_factory, kafka):
    config = worker_config(kafka, f"connect{next(NUMBERS)}")
    yield from running(Connect(tmp_path_factory.mktemp("connect"), config))


@pytest.fixture
def name(request):
    """Unique to the test, for its database, connector and topics."""
    return re.sub(r"\W", "_", request.node.originalname[5:30]) + f"_{next(NUMBERS)}"


@pytest.fixture
def binwake(tmp_path):
    with Program(tmp_path) as program:
        yield program


@pytest.fixture
def serve(tmp_path):
    with Workers(tmp_path) as workers:
        yield workers


@pytest.fixture
def connector(binwake, name):
    """Makes a connector that captures a new database, named like the test."""

    def make(mysql, kafka=None, **settings):
        mysql.script(f"CREATE DATABASE {name}")
        return Connector(binwake, mysql, kafka, name, settings)

    return make


@pytest.fixture
def pipeline(binwake, name):
    """Makes a pipeline that reads a new database, named like the test."""

    def make(mysql, kafka=None, in_file=False, **options):
        mysql.script(f"CREATE DATABASE {name}")
        return Pipeline(binwake, mysql, kafka, name, options, in_file)

    return make


@pytest.fixture
def front_end():
    """The fixture that `either` stands for. A test that is for both parametrizes this."""
    return "connector"


@pytest.fixture
def either(request, front_end):
    return request.getfixturevalue(front_end)


@pytest.fixture
def offline_connector(binwake, name):
    """Makes a connector for a check of its config. Nothing listens where its servers should be."""

    def make(has_kafka=False, **settings):
        kafka = SimpleNamespace(address=f"127.0.0.1:{free_port()}") if has_kafka else None
        return Connector(binwake, SimpleNamespace(port=free_port()), kafka, name, settings)

    return make


@pytest.fixture
def debezium(connector, kafka, connect):
    made = []

    def make(mysql, **settings):
        made.append(Debezium(connector(mysql, kafka, **settings), connect))
        return made[-1]

    yield make
    for each in made:
        connect.remove(each.made.name)
