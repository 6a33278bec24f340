# SPDX-License-Identifier: LGPL-2.1-or-later
"""Builds and runs the code samples in README.md and docs/.

A block tagged c, python, js or vala is a whole program. It has to exit with 0 and write nothing to
standard error, and an output block right after it has to equal what it prints. A block tagged
"c fragment" holds top-level declarations, and is only compiled.
"""

import argparse
import difflib
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from tap import ROOT, Skip, report

FENCE = re.compile(r"^( *)```(.*)\n((?:.*\n)*?)\1```$", re.MULTILINE)
WARNINGS = ["-Wall", "-Werror"]
TIMEOUT = 120


class Sample(NamedTuple):
    name: str
    tag: str
    code: str
    output: str | None


class Failure(Exception):
    pass


class Unavailable(Exception):
    pass


def samples_in(page):
    text = page.read_text()
    blocks = list(FENCE.finditer(text))
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        tag = block[2].strip()
        if tag.partition(" ")[0].lower() in ("c", "py", "python", "js", "javascript", "vala"):
            line = text.count("\n", 0, block.start()) + 1
            has_output = following and following[2].strip() == "output"
            output = textwrap.dedent(following[3]) if has_output else None
            yield Sample(f"{page.name}:{line}", tag, textwrap.dedent(block[3]), output)


def run(command, folder=None, **variables):
    try:
        outcome = subprocess.run(
            command,
            cwd=folder,
            env={**os.environ, **variables},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=TIMEOUT,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise Failure(str(error)) from error
    if outcome.returncode or outcome.stderr:
        raise Failure(f"{command[0]} gave {outcome.returncode}\n{outcome.stdout}{outcome.stderr}")
    return outcome.stdout


def flags(*kinds):
    packages = ["weft-1", "gio-unix-2.0"] + (["weft-gtk-1"] if OPTIONS.gtk else [])
    return shlex.split(run(["pkg-config", *kinds, *packages]))


def require(program, name):
    if not program or not shutil.which(program):
        raise Unavailable(f"the {name} bindings are not built")
    return program


def prepare_fragment(code, folder):
    headers = ["weft.h"] + (["weft-gtk.h"] if OPTIONS.gtk else [])
    (folder / "sample.c").write_text("".join(f"#include <{name}>\n" for name in headers) + code)
    unused = ["-Wno-unused-function", "-Wno-unused-variable"]
    run(["cc", "-c", "sample.c", *WARNINGS, *unused, *flags("--cflags")], folder)


def prepare_c(code, folder):
    (folder / "sample.c").write_text(code)
    run(["cc", "sample.c", "-o", "sample", *WARNINGS, *flags("--cflags", "--libs")], folder)
    return [folder / "sample"]


def prepare_python(code, folder):
    (folder / "sample.py").write_text(code)
    return [require(OPTIONS.python, "Python"), "sample.py"]


def prepare_js(code, folder):
    (folder / "sample.js").write_text(code)
    return [require(OPTIONS.gjs, "JavaScript"), "-m", "sample.js"]


def prepare_vala(code, folder):
    vapis = list(OPTIONS.build.glob("src/**/weft*.vapi"))
    valac = require(vapis and "valac", "Vala")
    (folder / "sample.vala").write_text(code)
    packages = [f"--vapidir={vapi.parent}" for vapi in vapis]
    packages += [f"--pkg={vapi.stem}" for vapi in vapis]
    packages += ["--pkg=gio-2.0"] + (["--pkg=gtk4"] if OPTIONS.gtk else [])
    # The C that valac writes draws warnings whatever the program.
    run([valac, "--fatal-warnings", "--Xcc=-w", *packages, "sample.vala"], folder)
    return [folder / "sample"]


LANGUAGES = {
    "c": prepare_c,
    "c fragment": prepare_fragment,
    "python": prepare_python,
    "js": prepare_js,
    "vala": prepare_vala,
}


def check(sample):
    if sample.tag not in LANGUAGES:
        return [f"'{sample.tag}' is not one of: {', '.join(LANGUAGES)}"]
    if not OPTIONS.gtk and re.search("gtk", sample.code, re.IGNORECASE):
        return Skip("libweft-gtk is not built")

    with tempfile.TemporaryDirectory() as folder:
        try:
            command = LANGUAGES[sample.tag](sample.code, Path(folder))
            printed = run(command, folder, G_DEBUG="fatal-warnings") if command else ""
        except Failure as failure:
            return [str(failure)]
        except Unavailable as reason:
            return Skip(reason)

    expected = printed if sample.output is None else sample.output
    lines = expected.splitlines(), printed.splitlines()
    return list(difflib.unified_diff(*lines, "documented", "printed", lineterm=""))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--build", type=Path, required=True)
parser.add_argument("--gtk", action="store_true")
parser.add_argument("--python")
parser.add_argument("--gjs")
parser.add_argument("pages", nargs="*", help="relative to the source tree; all by default")
OPTIONS = parser.parse_args()

pages = [ROOT / page for page in OPTIONS.pages] or [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
samples = [sample for page in sorted(pages) for sample in samples_in(page)]
with ThreadPoolExecutor(os.cpu_count()) as pool:
    report(zip((sample.name for sample in samples), pool.map(check, samples), strict=True))
