# SPDX-License-Identifier: LGPL-2.1-or-later
"""Prints the folder for modules under a prefix: one that this Python searches, if there is any."""

import site
import sys
import sysconfig
from pathlib import Path

prefix = Path(sys.argv[1])
for folder in map(Path, [*site.getsitepackages(), site.getusersitepackages()]):
    # Three levels, as in lib/python3/dist-packages, so that /usr does not take /usr/local's.
    if folder.parents[2] == prefix:
        print(folder.relative_to(prefix))
        break
else:
    print(f"lib/python{sysconfig.get_python_version()}/site-packages")
