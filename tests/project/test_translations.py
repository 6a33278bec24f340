# SPDX-License-Identifier: LGPL-2.1-or-later
"""The template is current, and each translation is whole. The arguments are xgettext's."""

import re
import subprocess
import sys
import tempfile

from tap import ROOT, report

TEMPLATE = "po/weft-1.pot"
ADVICE = "Build the target weft-1-update-po, and translate what is new."


def complaints(*command):
    outcome = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    return [outcome.stderr, ADVICE] if outcome.returncode != 0 else []


def read_list(name):
    lines = (ROOT / "po" / name).read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def read_texts(path):
    """The context, text and plural of each message."""
    joined = (ROOT / path).read_text().replace('"\n"', "")
    return set(
        re.findall(r"^(?:msgctxt .*\n)?msgid .*(?:\nmsgid_plural .*)?", joined, re.MULTILINE)
    )


def compare_texts(path, source):
    has, wanted = read_texts(path), read_texts(source)
    problems = [f"{path} lacks {text}" for text in sorted(wanted - has)]
    problems += [f"{path} still has {text}" for text in sorted(has - wanted)]
    return problems and [*problems, ADVICE]


def check_template():
    with tempfile.NamedTemporaryFile() as fresh:
        problems = complaints("xgettext", *sys.argv[1:], "-f", "po/POTFILES", "-o", fresh.name)
        return problems or compare_texts(TEMPLATE, fresh.name)


def check_apps_are_listed():
    marked = re.compile(r"\b(?:N?C?_|ngettext) ?\(\s*[\"']|translatable=|^Name=|<summary>", re.M)
    listed = read_list("POTFILES")
    paths = [*(ROOT / "examples").rglob("*"), *(ROOT / "data").rglob("*")]
    return [
        f"po/POTFILES lacks {path.relative_to(ROOT)}"
        for path in paths
        if path.suffix in (".c", ".in", ".js", ".py", ".ui")
        and marked.search(path.read_text())
        and str(path.relative_to(ROOT)) not in listed
    ]


def check_all():
    yield "potfiles-lists-the-apps", check_apps_are_listed()
    yield "template-is-current", check_template()
    for language in read_list("LINGUAS"):
        catalog = f"po/{language}.po"
        problems = compare_texts(catalog, TEMPLATE) or complaints("msgcmp", catalog, TEMPLATE)
        yield f"{language}-is-complete", problems
        yield f"{language}-is-valid", complaints("msgfmt", "--check", "-o", "/dev/null", catalog)


report(check_all())
