# SPDX-License-Identifier: LGPL-2.1-or-later
"""Programs and libraries from conda-forge, for those who have micromamba."""

import os
import shutil
from pathlib import Path

from tally import Tally, run

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "weft"


def provide(tally: Tally, name: str, packages: list[str]) -> Path | None:
    """Returns a prefix that holds the packages, or records why there is none."""
    prefix = CACHE / name
    stamp = prefix / "weft-packages.txt"
    wanted = "\n".join(packages)
    if stamp.exists() and stamp.read_text() == wanted:
        return prefix

    if not shutil.which("micromamba"):
        tally.skip(name, "it comes from conda-forge, and micromamba is not installed")
        return None

    create = ["micromamba", "create", "--yes", "--quiet", "--channel", "conda-forge"]
    if not tally.require(f"install {name}", run([*create, "--prefix", prefix, *packages])):
        return None
    stamp.write_text(wanted)
    return prefix
