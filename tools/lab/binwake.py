"""The binary under test."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINWAKE = str(ROOT / "build" / "binwake")
