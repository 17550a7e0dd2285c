"""Builds from a clone, as a new user does. It has the last commit, and no later change."""

import os
import re

import pytest

from lab.binwake import ROOT
from support.packages import assert_streams_rows, output_of, version_report

pytestmark = pytest.mark.packages

AUTHOR = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]


def git(folder, *arguments):
    return output_of("git", "-C", folder, *AUTHOR, *arguments).strip()


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone") / "binwake"
    git(folder.parent, "clone", "--quiet", ROOT.as_uri(), folder)
    output_of("make", "installable", cwd=folder)
    return folder


def rebuild(folder):
    """Returns the commit that the binary then names, and what was compiled."""
    compiled = re.findall(r"Building CXX object (\S+)", output_of("make", cwd=folder))
    return version_report(folder / "build/binwake")["commit"], list(map(os.path.basename, compiled))


def test_a_clone_builds_installs_and_streams(clone, connector, mysql, kafka, tmp_path, monkeypatch):
    prefix = tmp_path / "prefix"
    output_of("cmake", "--install", "build", "--prefix", prefix, cwd=clone)
    assert (prefix / "share/man/man1/binwake-run.1").exists()
    assert version_report(prefix / "bin/binwake") == version_report(clone / "build/binwake")
    assert str(clone) not in output_of("ldd", prefix / "bin/binwake")
    monkeypatch.setenv("BINWAKE", str(prefix / "bin/binwake"))
    assert_streams_rows(connector(mysql, kafka))


def test_the_version_follows_the_tree_and_recompiles_one_file(clone, tmp_path):
    assert rebuild(clone) == (git(ROOT, "rev-parse", "HEAD"), [])
    (clone / "notes.txt").touch()
    assert rebuild(clone) == (git(clone, "rev-parse", "HEAD") + "-dirty", ["commit.cc.o"])
    git(clone, "add", "notes.txt")
    git(clone, "commit", "--message", "Add notes")
    commit = git(clone, "rev-parse", "HEAD")
    assert rebuild(clone) == (commit, ["commit.cc.o"])

    # Without git: first as a plain copy, and then with what git archive puts in a tarball.
    git(clone, "archive", "--output", tmp_path / "binwake.tar", "HEAD")
    (clone / ".git").rename(tmp_path / "git")
    assert rebuild(clone) == ("unknown", ["commit.cc.o"])
    output_of("tar", "-xf", tmp_path / "binwake.tar", "cmake/write_commit.cmake", cwd=clone)
    assert rebuild(clone) == (commit, ["commit.cc.o"])
