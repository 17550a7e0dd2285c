"""The HTTP client, as `--connect`, a schema registry and token logins use it, on stub servers."""

import base64
import json
import socket
import ssl
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from lab.mysql import PASSWORD
from lab.process import free_port
from lab.registry import APICURIO_AVRO
from support.certificates import Authority

# binwake lists the connectors, asks for the config of `orders`, and ends with this refusal.
REFUSAL = "the stub has no config"
NO_LIMIT = "0"


@dataclass
class Request:
    client_port: int
    path: str
    authorization: str | None


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        request = Request(self.client_address[1], self.path, self.headers["Authorization"])
        self.server.requests.append(request)
        self.server.answer(self)

    def do_POST(self):
        self.do_GET()

    def reply(self, status, body, **headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def as_connect(self):
        if self.path.endswith("/connectors"):
            self.reply(200, b'["orders", "a b@c"]')
        else:
            self.reply(409, f'{{"message": "{REFUSAL}"}}'.encode())

    def stay_silent(self):
        """Returns once the client has closed the connection."""
        self.rfile.read()

    def log_message(self, *_):
        pass


class Stub(ThreadingHTTPServer):
    def __init__(self, answer=Handler.as_connect, identity=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answer, self.requests = answer, []
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"{'https' if identity else 'http'}://{self.address}"
        if identity:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(identity)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def connections(self):
        return len({request.client_port for request in self.requests})

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


@pytest.fixture
def show(binwake):
    return lambda url, **env: binwake("offsets", "show", "orders", "--connect", url, env=env)


@pytest.fixture
def with_registry(connector, mysql, kafka):
    def make(url, **settings):
        made = connector(mysql, kafka, include_schema_changes="false")
        made.config["value.converter"] = "io.confluent.connect.avro.AvroConverter"
        for key, value in (settings | {"schema_registry_url": url}).items():
            made.config[f"value.converter.{key.replace('_', '.')}"] = value
        made.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
        return made

    return make


def test_connect_requests_share_a_connection(show):
    with Stub() as stub:
        show(stub.url).ends(1, REFUSAL)
    assert (len(stub.requests), stub.connections()) == (2, 1)


def test_connection_that_the_server_has_closed_is_replaced(show):
    def answer_and_close(handler):
        handler.as_connect()
        handler.close_connection = True

    with Stub(answer_and_close) as stub:
        show(stub.url).ends(1, REFUSAL)


def test_proxy_variables_are_ignored(show):
    with Stub() as stub, Stub() as proxy:
        show(stub.url, http_proxy=proxy.url, ALL_PROXY=proxy.url).ends(1, REFUSAL)
    assert not proxy.requests


def test_redirect_is_not_followed(show):
    with Stub() as other, Stub(lambda each: each.reply(307, b"", Location=other.url)) as stub:
        show(stub.url).ends(1, "status 307")
    assert not other.requests


def test_reply_size_is_limited(show):
    with Stub(lambda handler: handler.reply(200, b" " * (16 * 2**20 + 1))) as stub:
        show(stub.url).ends(1, "its reply is over 16 MiB")


def test_server_that_is_down_or_has_no_tls(show):
    show(f"127.0.0.1:{free_port()}").ends(1, "it did not answer")
    with socket.create_server(("127.0.0.1", 0)) as server:
        run = show(f"https://127.0.0.1:{server.getsockname()[1]}")
        with server.accept()[0] as connection:
            connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")
            run.ends(1, "TLS failed")


def test_certificate_needs_its_authority_and_its_name(show, tmp_path):
    authority = Authority(tmp_path, "authority")
    trust = {"SSL_CERT_FILE": str(authority.certificate)}
    with Stub(identity=authority.issue("right", "IP:127.0.0.1")) as stub:
        show(stub.url).ends(1, "is not trusted")
        show(stub.url, **trust).ends(1, REFUSAL)
    with Stub(identity=authority.issue("wrong", "DNS:other.example")) as stub:
        show(stub.url, **trust).ends(1, "is for another name")


def test_trust_store_replaces_the_systems_authorities(with_registry, tmp_path):
    system, other = Authority(tmp_path, "system"), Authority(tmp_path, "other")
    with Stub(identity=system.issue("registry", "IP:127.0.0.1")) as stub:
        made = with_registry(stub.url, ssl_truststore_location=str(other.certificate))
        made.binwake.environment["SSL_CERT_FILE"] = str(system.certificate)
        made.catch_up().ends(1, "is not trusted")


@pytest.mark.parametrize(
    ("url", "login", "path"),
    [
        ("{}/connectors/orders", None, "/connectors/orders"),
        ("HTTP://{}/a/../b/connectors/orders/", None, "/a/../b/connectors/orders"),
        ("app@{}/connectors/a b%40c", "app:", "/connectors/a%20b%40c"),
        ("http://a%40b:p@s/s#:%2F%z@{}/connectors/orders", "a@b:p@s/s#:/%z", "/connectors/orders"),
    ],
)
def test_forms_of_a_url(binwake, url, login, path):
    with Stub() as stub:
        binwake("offsets", "show", "--connect", url.format(stub.address)).ends(1, REFUSAL)
    request = stub.requests[-1]
    assert request.path == f"{path}/config"
    assert request.authorization == (login and f"Basic {base64.b64encode(login.encode()).decode()}")


@pytest.mark.parametrize(
    "url", ["ftp://{}", "file://{}", "http://{}0000", "http://{}/?a", "{}/a b"]
)
def test_malformed_url_is_refused(show, url):
    show(url.format(f"app:{PASSWORD}@127.0.0.1:{free_port()}")).ends(2, "--connect takes")


def test_registry_requests_share_a_connection(with_registry):
    with Stub(lambda handler: handler.reply(503, b"")) as stub:
        run = with_registry(stub.url, http_read_timeout_ms=NO_LIMIT).start()
        run.until("three attempts", lambda: len(stub.requests) >= 3)
        run.stop()
    assert stub.connections() == 1


def test_apicurio_3_has_its_own_requests_and_defaults(connector, mysql, name):
    """The lab has only Apicurio 2. These replies follow the OpenAPI document of 3."""
    bodies = []

    def answer(handler):
        if handler.command == "GET":
            return handler.reply(404, b'{"status": 404, "title": "No artifact"}')
        bodies.append(json.loads(handler.rfile.read(int(handler.headers["Content-Length"]))))
        return handler.reply(200, b'{"version": {"globalId": 7, "contentId": 9}}')

    made = connector(mysql, include_schema_changes="false")
    made.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
    with Stub(answer) as stub:
        made.config |= {
            "key.converter": APICURIO_AVRO,
            "key.converter.apicurio.registry.url": f"{stub.url}/apis/registry/v3",
            "key.converter.apicurio.registry.auto-register": "true",
        }
        (line,) = made.catch_up().ends().lines
    assert base64.b64decode(line["key"]) == b"\0\0\0\0\x09\x02"
    path = "/apis/registry/v3/groups/default/artifacts?ifExists=FIND_OR_CREATE_VERSION"
    assert stub.requests[-1].path == path
    (body,) = bodies
    assert (body["artifactId"], body["artifactType"]) == (f"{name}.{name}.t-key", "AVRO")
    assert json.loads(body["firstVersion"]["content"]["content"])["name"] == "Key"


def test_read_timeout_ends_a_silence_inside_a_reply(with_registry):
    def start_a_reply(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n[")
        handler.stay_silent()

    with Stub(start_a_reply) as stub:
        run = with_registry(stub.url, http_read_timeout_ms="50").start()
        run.until_logged("it does not answer").until("a retry", lambda: len(stub.requests) >= 2)
        run.stop()


def test_connect_timeout_ends_a_silent_handshake(with_registry):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"https://127.0.0.1:{server.getsockname()[1]}"
        made = with_registry(url, http_connect_timeout_ms="50", http_read_timeout_ms=NO_LIMIT)
        made.start().until_logged("it does not answer").stop()


def test_stop_cancels_a_request(with_registry):
    with Stub(Handler.stay_silent) as stub:
        run = with_registry(stub.url, http_read_timeout_ms=NO_LIMIT).start()
        run.until("the request", lambda: stub.requests)
        # A stop that has to wait for the request ends with status 1.
        run.stop()


def assert_stop_cancels(run, stub, *end):
    run.until("the request", lambda: stub.requests)
    began = time.monotonic()
    run.process.terminate()
    run.ends(*end)
    # The shortest timeout of a request is 5 s.
    assert time.monotonic() - began < 3


def test_stop_cancels_a_request_to_connect(show):
    with Stub(Handler.stay_silent) as stub:
        assert_stop_cancels(show(stub.url), stub, 1, "interrupted")


@pytest.mark.parametrize("issuer", ["oauth", "sts", "container"])
def test_stop_cancels_a_request_for_a_token(connector, mysql, kafka, tmp_path, issuer):
    (tmp_path / "token").write_text(PASSWORD)
    made = connector(mysql, kafka)
    made.worker |= {"security.protocol": "SASL_PLAINTEXT"}
    with Stub(Handler.stay_silent) as stub:
        if issuer == "oauth":
            made.worker |= {
                "sasl.mechanism": "OAUTHBEARER",
                "sasl.oauthbearer.token.endpoint.url": stub.url,
                "sasl.oauthbearer.client.credentials.client.id": "app",
                "sasl.oauthbearer.client.credentials.client.secret": PASSWORD,
            }
        else:
            made.worker |= {"sasl.mechanism": "AWS_MSK_IAM"}
        environment = {
            "oauth": {},
            "sts": {
                "AWS_WEB_IDENTITY_TOKEN_FILE": str(tmp_path / "token"),
                "AWS_ENDPOINT_URL_STS": stub.url,
            },
            "container": {"AWS_CONTAINER_CREDENTIALS_FULL_URI": stub.url},
        }[issuer]
        assert_stop_cancels(made.start(env=environment | {"AWS_REGION": "eu-north-1"}), stub)
