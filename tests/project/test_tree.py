# SPDX-License-Identifier: LGPL-2.1-or-later
"""Rules on the sources. Usage: test_tree.py LAYER..."""

import re
import sys

from tap import ROOT, report

LAYERS = sys.argv[1:]
MAX_LINES = 600
CODE = {".c", ".h", ".S", ".py", ".js", ".mjs", ".vala"}


def code_in(*folders):
    paths = (path for folder in folders for path in (ROOT / folder).rglob("*"))
    return {
        path.relative_to(ROOT): path.read_text()
        for path in sorted(paths)
        if path.suffix in CODE and "node_modules" not in path.parts
    }


def includes_under(*folders):
    headers = {path.name: path for path in code_in("src") if path.suffix == ".h"}
    for path, text in code_in(*folders).items():
        for name in re.findall(r'^#\s*include [<"](?:.*/)?(.+)[">]', text, re.MULTILINE):
            yield path, name, headers.get(name)


def layers_include_only_earlier_layers():
    for index, layer in enumerate(LAYERS):
        for path, name, header in includes_under(f"src/{layer}"):
            if name in ("weft.h", "gtk.h") or (
                header and header.parts[1] not in LAYERS[: index + 1]
            ):
                yield f"{path} includes {header or name}"


def users_include_only_public_headers():
    for path, name, header in includes_under("src/gtk", "src/bindings", "examples"):
        if header and name.endswith("-private.h") and header.parts[:2] != path.parts[:2]:
            yield f"{path} includes {header}"


def potfiles_lists_the_translated_files():
    lines = (ROOT / "po/POTFILES").read_text().splitlines()
    listed = {line for line in lines if line and not line.startswith("#")}
    marked = re.compile(r"\b(?:N?C?_|g_dngettext) ?\(\s*(?:GETTEXT_PACKAGE,\s*)?[\"']")
    translated = {str(path) for path, text in code_in("src").items() if marked.search(text)}
    yield from (f"po/POTFILES lacks {path}" for path in sorted(translated - listed))
    yield from (f"{path} does not exist" for path in listed if not (ROOT / path).exists())


def files_state_their_licence():
    for path, text in code_in("src", "tests", "examples", "build-aux", "data").items():
        if text and "SPDX-License-Identifier: " not in "".join(text.splitlines()[:2]):
            yield f"{path} does not start with an SPDX line"


def files_are_short():
    for path, text in code_in("src", "examples").items():
        if text.count("\n") > MAX_LINES:
            yield f"{path} has more than {MAX_LINES} lines"


RULES = [
    layers_include_only_earlier_layers,
    users_include_only_public_headers,
    potfiles_lists_the_translated_files,
    files_state_their_licence,
    files_are_short,
]
report((rule.__name__.replace("_", "-"), list(rule())) for rule in RULES)
