import pytest

from lab.binwake import ROOT
from support.packages import dpkg


@pytest.fixture(scope="session")
def deb():
    found = list((ROOT / "build").glob("binwake_*.deb"))
    assert len(found) == 1, "run make test-packages, or make deb first"
    return found[0]


@pytest.fixture(scope="session")
def root(deb, tmp_path_factory):
    """A folder outside the checkout, with the package installed in it."""
    folder = tmp_path_factory.mktemp("root")
    assert not folder.is_relative_to(ROOT)
    dpkg(folder, "--install", deb)
    return folder


@pytest.fixture
def installed(root, binwake, monkeypatch):
    """Runs the package's binary."""
    monkeypatch.setenv("BINWAKE", str(root / "usr/bin/binwake"))
    monkeypatch.chdir(binwake.folder)
    return binwake
