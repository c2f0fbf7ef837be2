"""Identifies the code that results come from."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

from aqcast import air, expectations, forecast


@cache
def release() -> str:
    """The code counts by its text, since a checkout changes without a new version number."""
    packages = (air, expectations, forecast)
    sources = [path for package in packages for path in sorted(Path(package.__path__[0]).rglob("*.py"))]
    versions = [version(name) for name in ("aqcast", "polars", "numpy", "lightgbm")]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources) + repr(versions).encode()).hexdigest()[:16]
