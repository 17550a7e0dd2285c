"""What a newcomer gets wrong: a word, a port, or the security of a broker."""

import http.server
import re
import socket
import ssl
import struct
import threading
from contextlib import ExitStack, suppress

import pytest

from lab.mysql import PASSWORD, USER, MySql
from lab.process import free_port
from support.certificates import Authority
from support.proxy import Proxy

CONNECTS_WORDS = re.compile(r"(?i)debezium|connector|Kafka Connect|worker|security\.protocol")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("rnu", '"rnu" is not a command. Did you mean run?'),
        ("offset show", "Did you mean offsets?"),
        ("frobnicate", "is not a command. binwake --help lists"),
        ("shop.yaml", "Did you mean binwake run with it?"),
        ("offsets shwo a.yaml", "Did you mean show? See binwake offsets --help"),
        ("run a.yaml --maks t.c", "there is no option --maks. Did you mean --mask?"),
        ("run a.yaml --exclude t", "Did you mean --exclude-table?"),
        ("run a.yaml -to x", "Did you mean --to?"),
        ("rewind a.yaml --too now", "Did you mean --to? See binwake rewind --help"),
        ("offsets reset a.yaml --dryrun", "Did you mean --dry-run? See binwake offsets reset"),
        (f"run a.yaml --password={PASSWORD}", "no option --password. Put MySQL's password in"),
        (f"run a.yaml -p{PASSWORD}", "in the variable MYSQL_PWD"),
        (f"run a.yaml --mask-salt {PASSWORD}", "Put the salt in the variable BINWAKE_MASK_SALT"),
        ("run a.yaml --port 1", "That goes in the URL"),
        ("run a.yaml -partitions 1", "Did you mean --partitions?"),
        ("serve --listen 1", "Write --set listeners=http://127.0.0.1:PORT"),
        (f"offsets mysql://u:{PASSWORD}@127.0.0.1", "skip. See binwake offsets --help"),
    ],
)
def test_a_slip_gets_the_nearest_word(binwake, arguments, message):
    binwake(*arguments.split()).ends(2, message)


@pytest.fixture
def listen():
    """Starts a listener that calls `answer` with each connection, and returns its port."""

    def accept(listener, answer):
        with suppress(OSError):
            while True:
                connection = stack.enter_context(listener.accept()[0])
                threading.Thread(target=reply, args=[connection, answer], daemon=True).start()

    def reply(connection, answer):
        with suppress(OSError):
            answer(connection)

    def start(answer):
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        stack.callback(listener.shutdown, socket.SHUT_RDWR)
        threading.Thread(target=accept, args=[listener, answer], daemon=True).start()
        return listener.getsockname()[1]

    with ExitStack() as stack:
        yield start


def as_http(connection):
    http.server.BaseHTTPRequestHandler(connection, ("127.0.0.1", 0), None)
    connection.close()


def as_postgres(connection):
    """What its protocol has for a startup message of an unknown version."""
    connection.recv(1024)
    fields = b"SFATAL\0C0A000\0Munsupported frontend protocol\0\0"
    connection.sendall(b"E" + struct.pack(">I", len(fields) + 4) + fields)
    connection.close()


def port_of(kafka):
    return kafka.address.rpartition(":")[2]


def test_a_source_that_is_not_mysql_is_named(binwake, listen, kafka):
    ports = {"an HTTP server": listen(as_http), "PostgreSQL": listen(as_postgres)}
    ports["Kafka"] = port_of(kafka)
    runs = {
        service: binwake("run", f"mysql://u:{PASSWORD}@127.0.0.1:{port}/shop")
        for service, port in ports.items()
    }
    for service, run in runs.items():
        run.ends(1, f"that port answers as {service}. Give MySQL's port")


@pytest.mark.slow
def test_the_x_protocols_port_is_named(binwake, tmp_path):
    port = free_port()
    server = MySql(tmp_path / "mysql")
    server.options += ["--mysqlx=ON", f"--mysqlx-port={port}", "--mysqlx-socket=x.sock"]
    server.options += ["--mysqlx-bind-address=127.0.0.1"]
    with server:
        run = binwake("run", f"mysql://{USER}:{PASSWORD}@127.0.0.1:{port}/shop")
        run.ends(1, "X Protocol. Give the port of its classic protocol")


def test_a_slow_server_gets_a_warning_and_its_time(binwake, mysql, name):
    mysql.script(f"CREATE DATABASE {name}; CREATE TABLE {name}.t (id INT PRIMARY KEY) SELECT 7 id")
    is_awake = threading.Event()
    with Proxy(mysql.port) as proxy:
        proxy.tamper = lambda data: is_awake.wait(60) and data
        url = f"mysql://{USER}:{PASSWORD}@127.0.0.1:{proxy.port}/{name}"
        run = binwake("run", url, "--until-caught-up")
        run.until_logged("has not answered in 4 s")
        is_awake.set()
        assert '"after":{"id":7}' in run.ends().out


def test_a_destination_that_is_not_that_kafka_is_named(binwake, listen, mysql, kafka, tmp_path):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(Authority(tmp_path, "ours").issue("broker", "IP:127.0.0.1"))
    untrusted = listen(lambda connection: context.wrap_socket(connection.dup(), server_side=True))
    causes = {
        f"kafka://127.0.0.1:{free_port()}": "nothing listens at that port",
        f"kafka://127.0.0.1:{listen(as_http)}": "that port answers as an HTTP server",
        f"kafka://127.0.0.1:{mysql.port}": "that port answers as MySQL",
        f"kafkas://{kafka.address}": "that port has no TLS",
        f"kafkas://127.0.0.1:{untrusted}": "Check the host, ssl-ca",
    }
    runs = {
        url: binwake("run", mysql.url, "--to", url, "--name", f"p{number}")
        for number, url in enumerate(causes)
    }
    for url, run in runs.items():
        assert not CONNECTS_WORDS.search(run.ends(1, causes[url]).log)


def test_doctor_speaks_of_a_pipelines_flags(pipeline, mysql, kafka):
    made = pipeline(mysql, kafka, cascades="ignore", partitions=2, replica_id=1)
    made.sql(
        "CREATE TABLE parent (id INT PRIMARY KEY, done BOOLEAN, day DATE, big BIGINT UNSIGNED);"
        "CREATE TABLE keyless (id INT, FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE)"
    )
    report = made.command("doctor").ends(1).out.replace(made.name, "")
    for fix in ("set --replica-id", "set --key", "remove --cascades ignore", "for --removed-rows"):
        assert fix in report
    assert not CONNECTS_WORDS.search(report)


def test_metrics_for_other_machines_need_a_flag(pipeline, mysql):
    run = pipeline(mysql).command("run", "--listen", f"0.0.0.0:{free_port()}")
    assert "rest.auth" not in run.ends(2, "add --listen-without-login").log


def test_a_purged_binlog_is_explained_in_a_pipelines_flags(pipeline, own_mysql):
    made = pipeline(own_mysql)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY)")
    made.command("run", "--until-caught-up").ends()
    made.sql("INSERT INTO t VALUES (1)")
    own_mysql.purge()
    made.command("run", "--until-caught-up").ends(1, "with --snapshot when-needed or")
    run = made.command("run", "--until-caught-up", "--snapshot", "when-needed").ends()
    assert '"after":{"id":1}' in run.out
