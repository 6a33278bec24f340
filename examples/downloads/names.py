# SPDX-License-Identifier: LGPL-2.1-or-later
"""Gives a finished download a name that is safe and that no other file has."""

import os
import unicodedata
from collections.abc import Iterator
from gettext import gettext as _
from itertools import count
from pathlib import Path

# File systems take 255 bytes, and a number may have to be added.
MAX_NAME_BYTES = 240

# These would let "gpj.exe" pass for "exe.jpg".
DIRECTION_CONTROLS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def clean(name: str) -> str:
    """Reduces what a server suggests to one visible name, with no folder in it."""
    name = "".join(filter(is_plain, name.replace("\\", "/").rpartition("/")[2])).strip(". ")
    # Translators: the name of a file that the server gives none.
    stem, extension = split(name or _("download"))
    room = MAX_NAME_BYTES - len(extension.encode())
    return stem.encode()[:room].decode(errors="ignore") + extension


def is_plain(character: str) -> bool:
    return (
        unicodedata.category(character) not in ("Cc", "Cs", "Zl", "Zp")
        and unicodedata.bidirectional(character) not in DIRECTION_CONTROLS
    )


def split(name: str) -> tuple[str, str]:
    stem, extension = os.path.splitext(name)
    if stem.endswith(".tar"):
        stem, extension = stem.removesuffix(".tar"), ".tar" + extension
    return (stem, extension) if len(extension) <= 16 else (name, "")


def alternatives(name: str) -> Iterator[str]:
    stem, extension = split(name)
    yield name
    yield from (f"{stem} ({number}){extension}" for number in count(2))


def publish(part: Path, name: str) -> Path:
    """Makes `part` appear in its folder as `name`, or the first free alternative. It blocks."""
    paths = map(part.with_name, alternatives(name))
    return next(path for path in paths if claim(part, path))


def claim(part: Path, path: Path) -> bool:
    """Unlike a rename, a link never replaces a file, even one that appeared a moment ago."""
    try:
        try:
            os.link(part, path)
        except FileExistsError:
            raise
        except OSError:
            # FAT and some network drives have no links.
            path.touch(exist_ok=False)
            part.replace(path)
    except FileExistsError:
        return False
    return True
