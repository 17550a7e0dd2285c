"""Installs each server and tool once under the cache folder."""

import asyncio
import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path

from lab.binwake import ROOT
from lab.debian import unpack_from_suite, unpack_packages
from lab.releases import Release

MARIADB_PACKAGES = [
    f"mariadb-{side}{part}" for side in ("server", "client") for part in ("", "-core")
]
# What those of a newer suite link with.
MARIADB_LIBRARIES = [
    "libc6",
    "libstdc++6",
    "libgcc-s1",
    "libssl3t64",
    "libaio1t64",
    "liburing2",
    "libnuma1",
    "libpcre2-8-0",
    "libcrypt1",
    "libsystemd0",
    "libcap2",
    "zlib1g",
    "libzstd1",
    "libedit2",
    "libncurses6",
    "libtinfo6",
    "libbsd0",
    "libmd0",
]
KAFKA_VERSION = "4.4.0"
OLD_KAFKA_VERSION = "3.7.0"
DEBEZIUM_VERSION = "3.7.1.Final"
APICURIO_VERSION = "2.6.13.Final"
BIOME_VERSION = "2.4.10"
COMPOSE_VERSION = "5.5.1"
NEWER_CONNECTOR_C_VERSION = "3.4.8"
GALERA_PACKAGES = ["galera-4"]


def cache_dir() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "binwake"
    return Path(os.environ.get("BINWAKE_CACHE", default))


def mysql_home(release: Release) -> Path:
    if release.is_mariadb:
        return _install_once(release.name, lambda target: _unpack_mariadb(release, target)) / "usr"
    version = release.version
    names = ["mysql-server", "mysql-client"] if release.is_mysql_from(8) else ["mysql"]
    specs = [f"{name}={version}" for name in names]
    return _install_once(f"mysql-{version}", lambda target: _install_conda(specs, target))


def newer_connector_c() -> Path:
    """The folder of a libmariadb.so.3 of release 3.4, whose TLS differs from Debian 12's 3.3."""
    version = NEWER_CONNECTOR_C_VERSION
    specs = [f"mariadb-connector-c={version}"]
    home = _install_once(f"connector-c-{version}", lambda target: _install_conda(specs, target))
    return next(home.rglob("libmariadb.so.3")).parent


def galera_library() -> Path:
    home = _install_once("galera", lambda target: unpack_packages(GALERA_PACKAGES, target))
    return next(path for path in home.rglob("libgalera_smm.so") if not path.is_symlink())


def kafka_libs() -> Path:
    names = ["kafka_2.13", "kafka-tools", "connect-runtime", "connect-json", "connect-transforms"]
    artifacts = [f"org.apache.kafka:{name}:{KAFKA_VERSION}" for name in names]
    artifacts.append("org.slf4j:slf4j-simple:1.7.36")
    home = _install_once(f"kafka-{KAFKA_VERSION}", lambda target: _install_jars(artifacts, target))
    return home / "libs"


def old_kafka_libs() -> Path:
    artifacts = [
        f"org.apache.kafka:kafka_2.13:{OLD_KAFKA_VERSION}",
        "org.slf4j:slf4j-simple:1.7.36",
    ]
    name = f"kafka-{OLD_KAFKA_VERSION}"
    return _install_once(name, lambda target: _install_jars(artifacts, target)) / "libs"


def old_connect_libs() -> Path:
    """Debezium before 3.7 needs classes that Connect has since dropped."""
    names = ["connect-runtime", "connect-json", "connect-transforms"]
    artifacts = [f"org.apache.kafka:{name}:{OLD_KAFKA_VERSION}" for name in names]
    artifacts.append("org.slf4j:slf4j-simple:1.7.36")
    name = f"connect-{OLD_KAFKA_VERSION}"
    return _install_once(name, lambda target: _install_jars(artifacts, target)) / "libs"


def debezium_plugins(connector: str, version: str = DEBEZIUM_VERSION) -> Path:
    def install(target: Path) -> None:
        _install_jars([f"io.debezium:debezium-connector-{connector}:{version}"], target)
        plugin = target / "plugins" / connector
        plugin.mkdir(parents=True)
        patterns = ["debezium-*", "mysql-*", "mariadb-*", "antlr4*", "sketches*"]
        if version.startswith("1."):
            patterns += ["guava*", "failureaccess*"]
            _add_service_manifest(
                plugin, "source.SourceConnector", "io.debezium.connector.mysql.MySqlConnector"
            )
        for pattern in patterns:
            for jar in (target / "libs").glob(pattern):
                shutil.copy(jar, plugin)

    return _install_once(f"debezium-{connector}-{version}", install) / "plugins"


def avro_plugins() -> Path:
    def install(target: Path) -> None:
        _install_jars([f"io.apicurio:apicurio-registry-utils-converter:{APICURIO_VERSION}"], target)
        plugin = target / "plugins" / "avro"
        # ExtJsonConverter exchanges Jackson's objects with the worker's JsonConverter.
        workers_own = shutil.ignore_patterns("kafka-*", "connect-*", "slf4j-*", "jackson-*")
        shutil.copytree(target / "libs", plugin, ignore=workers_own)
        package = "io.apicurio.registry.utils.converter"
        converters = f"{package}.AvroConverter\n{package}.ExtJsonConverter"
        _add_service_manifest(plugin, "storage.Converter", converters)

    return _install_once(f"apicurio-converters-{APICURIO_VERSION}", install) / "plugins"


def registry_jar() -> Path:
    def install(target: Path) -> None:
        artifact = f"io.apicurio:apicurio-registry-app:{APICURIO_VERSION}:tar.gz:all"
        goal = ["dependency:copy", "-DoutputDirectory=.", f"-Dartifact={artifact}"]
        subprocess.run(["mvn", "-q", "-B", *goal], cwd=target, check=True)
        (archive,) = target.glob("*.tar.gz")
        subprocess.run(["tar", "-xzf", archive], cwd=target, check=True)
        archive.unlink()

    home = _install_once(f"apicurio-registry-{APICURIO_VERSION}", install)
    return next(home.rglob("*-runner.jar"))


def biome() -> Path:
    specs = [f"biome={BIOME_VERSION}"]
    home = _install_once(f"biome-{BIOME_VERSION}", lambda target: _install_conda(specs, target))
    return home / "bin" / "biome"


def docker_compose() -> Path:
    specs = [f"docker-compose={COMPOSE_VERSION}"]
    home = _install_once(f"compose-{COMPOSE_VERSION}", lambda target: _install_conda(specs, target))
    return next(path for path in home.rglob("docker-compose") if path.is_file())


def deployment_linters() -> Path:
    requirements = ROOT / "packaging" / "requirements.txt"

    def install(target: Path) -> None:
        subprocess.run([sys.executable, "-m", "venv", target], check=True)
        options = ["--quiet", "--disable-pip-version-check", "--only-binary", ":all:"]
        subprocess.run([target / "bin/pip", "install", *options, "-r", requirements], check=True)

    digest = hashlib.sha256(requirements.read_bytes()).hexdigest()[:12]
    return _install_once(f"deployment-linters-{digest}", install) / "bin"


def promtool() -> Path:
    return _install_once("promtool", _unpack_promtool) / "usr" / "bin" / "promtool"


def _add_service_manifest(plugin: Path, service: str, implementation: str) -> None:
    """Without one, Connect finds a class only by a slow scan."""
    with zipfile.ZipFile(plugin / "manifest.jar", "w") as jar:
        jar.writestr(f"META-INF/services/org.apache.kafka.connect.{service}", implementation)


def _install_once(name: str, install: Callable[[Path], None]) -> Path:
    target = cache_dir() / name
    marker = target / ".installed"
    cache_dir().mkdir(parents=True, exist_ok=True)
    with (cache_dir() / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not marker.exists():
            print(f"Installing {name} under {cache_dir()}", file=sys.stderr)
            shutil.rmtree(target, ignore_errors=True)
            target.mkdir()
            install(target)
            marker.touch()
    return target


def _install_conda(specs: list[str], target: Path) -> None:
    from rattler import VirtualPackage, install, solve

    async def solve_and_install() -> None:
        records = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
        await install(records, target_prefix=target, show_progress=False)

    asyncio.run(solve_and_install())


def _unpack_promtool(target: Path) -> None:
    subprocess.run([ROOT / "scripts" / "install-packages", "promtool"], check=True)
    unpack_packages(["prometheus"], target)
    # Releases after Debian 12 give it a package of its own.
    if not (target / "usr" / "bin" / "promtool").exists():
        unpack_packages(["promtool"], target)


def _unpack_mariadb(release: Release, target: Path) -> None:
    subprocess.run([ROOT / "scripts" / "install-packages", "mariadb"], check=True)
    if release.suite:
        unpack_from_suite(release.suite, [*MARIADB_PACKAGES, *MARIADB_LIBRARIES], target)
    else:
        unpack_packages(MARIADB_PACKAGES, target)
    names = {"mysqld": "../sbin/mariadbd", "mysql": "mariadb", "mysqlbinlog": "mariadb-binlog"}
    for name, program in names.items():
        (target / "usr" / "bin" / name).unlink(missing_ok=True)
        (target / "usr" / "bin" / name).symlink_to(program)


def _install_jars(artifacts: list[str], target: Path) -> None:
    dependencies = "".join(
        f"<dependency><groupId>{group}</groupId><artifactId>{name}</artifactId>"
        f"<version>{version}</version></dependency>"
        for group, name, version in (artifact.split(":") for artifact in artifacts)
    )
    (target / "pom.xml").write_text(
        "<project><modelVersion>4.0.0</modelVersion><groupId>binwake</groupId>"
        "<artifactId>lab</artifactId><version>1</version>"
        f"<dependencies>{dependencies}</dependencies></project>"
    )
    goal = ["dependency:copy-dependencies", "-DoutputDirectory=libs", "-DincludeScope=runtime"]
    subprocess.run(["mvn", "-q", "-B", *goal], cwd=target, check=True)
