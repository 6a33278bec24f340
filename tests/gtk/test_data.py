# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the validators. Usage: test_data.py DESKTOP-OR-METAINFO-FILE..."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

sys.path.append(str(Path(__file__).parents[1] / "project"))
from tap import ROOT, Skip, report

# Newer validators ask for a web page, and the project has none to name.
ACCEPTED = ("url-homepage-missing",)
SHOWN = {"label", "title", "tooltip-text", "placeholder-text", "loading-title", "error-title"}


def validate_desktop_file(path):
    if not shutil.which("desktop-file-validate"):
        return Skip("no desktop-file-validate")
    run = subprocess.run(
        ["desktop-file-validate", path], capture_output=True, text=True, check=False
    )
    problems = (run.stdout + run.stderr).splitlines() + (["it failed"] if run.returncode else [])
    icon = re.search(r"^Icon=(.*)", path.read_text(), re.MULTILINE)[1]
    svg = ElementTree.parse(ROOT / "data/apps" / f"{icon}.svg").getroot()
    return problems + (["the icon is not square"] if svg.get("width") != svg.get("height") else [])


def validate_metainfo(path):
    if not shutil.which("appstreamcli"):
        return Skip("no appstreamcli")
    command = ["appstreamcli", "validate", "--no-net", "--no-color", path]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    findings = re.findall(r"^\s*[EW]: .*", run.stdout, re.MULTILINE)
    if run.returncode and not findings:
        return [run.stdout + run.stderr]
    return [finding for finding in findings if not any(tag in finding for tag in ACCEPTED)]


def check_translations(path):
    interface = ElementTree.parse(path).getroot()
    texts = [item for item in interface.iter("property") if item.get("name") in SHOWN and item.text]
    problems = [
        f"{item.text!r} is not translatable" for item in texts if not item.get("translatable")
    ]
    if texts and interface.get("domain") != "weft-1":
        problems.append("it lacks the text domain")
    if texts and str(path.relative_to(ROOT)) not in (ROOT / "po/POTFILES").read_text().split():
        problems.append("po/POTFILES lacks it")
    return problems


CHECKS = {".desktop": validate_desktop_file, ".xml": validate_metainfo, ".ui": check_translations}
FILES = [*map(Path, sys.argv[1:]), *sorted((ROOT / "data/ui").glob("*.ui"))]
report((path.name, CHECKS[path.suffix](path)) for path in FILES)
