"""A private MySQL server with row-based logging."""

import getpass
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pymysql

from lab.cache import mysql_home
from lab.process import Server, free_port

USER = "cdc"
PASSWORD = "wake-s3cret"
GRANTS = "SELECT, RELOAD, SHOW DATABASES, REPLICATION SLAVE, REPLICATION CLIENT"


class MySql(Server):
    def __init__(self, folder: Path, options: Sequence[str] = (), gtids: bool = True) -> None:
        super().__init__(folder)
        self.home = mysql_home()
        self.port = free_port()
        self.data = folder / "data"
        self.options = list(options)
        if gtids:
            self.options += ["--gtid-mode=ON", "--enforce-gtid-consistency=ON"]

    @property
    def url(self) -> str:
        return f"mysql://{USER}:{PASSWORD}@127.0.0.1:{self.port}"

    def tool(self, name: str) -> str:
        return str(self.home / "bin" / name)

    def command(self) -> Sequence[str]:
        return [
            *self._mysqld(),
            f"--port={self.port}",
            "--socket=mysql.sock",
            "--bind-address=127.0.0.1",
            "--loose-mysqlx=OFF",
            "--server-id=1",
            "--log-bin=mysql-bin",
            "--character-set-server=utf8mb4",
            "--innodb-flush-log-at-trx-commit=2",
            "--sync-binlog=0",
            *self.options,
        ]

    def is_ready(self) -> bool:
        try:
            self.connect().close()
        except pymysql.OperationalError:
            return False
        return True

    def start(self) -> None:
        is_new = not self.data.exists()
        if is_new:
            with self.log.open("ab") as log:
                initialize = [*self._mysqld(), "--initialize-insecure"]
                subprocess.run(initialize, stdout=log, stderr=log, check=True)
        super().start()
        if is_new:
            self.add_user(USER, GRANTS)

    def add_user(self, name: str, grants: str, plugin: str = "caching_sha2_password") -> None:
        self.script(
            "SET sql_log_bin = 0;"
            f"CREATE USER {name} IDENTIFIED WITH {plugin} BY '{PASSWORD}';"
            f"GRANT {grants} ON *.* TO {name};"
        )

    def connect(self) -> "pymysql.Connection[pymysql.cursors.Cursor]":
        return pymysql.connect(
            host="127.0.0.1", port=self.port, user="root", autocommit=True, charset="utf8mb4"
        )

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        with self.connect() as connection, connection.cursor() as cursor:
            cursor.execute(sql)
            return list(cursor.fetchall())

    def script(self, sql: str | bytes) -> None:
        """Runs statements in one session of the real client."""
        client = [self.tool("mysql"), "--no-defaults", "-h127.0.0.1", f"-P{self.port}", "-uroot"]
        client += ["--default-character-set=utf8mb4", "--comments", "--max-allowed-packet=1G"]
        text = sql.encode() if isinstance(sql, str) else sql
        result = subprocess.run(client, input=text, capture_output=True, check=False)
        if result.returncode != 0:
            raise RuntimeError(result.stderr.decode(errors="replace"))

    def position(self) -> str:
        file, offset, *_ = self.query("SHOW BINARY LOG STATUS")[0]
        return f"{file}:{offset}"

    def executed_gtids(self) -> str:
        return str(self.query("SELECT @@global.gtid_executed")[0][0]).replace("\n", "")

    def _mysqld(self) -> list[str]:
        user = f"--user={getpass.getuser()}"
        return [self.tool("mysqld"), "--no-defaults", user, f"--datadir={self.data}"]
