# SPDX-License-Identifier: LGPL-2.1-or-later
"""Checks a built library from outside. Usage: test_library.py LIBRARY PKG-CONFIG-NAME HEADER"""

import re
import shlex
import shutil
import subprocess
import sys

from tap import Skip, report

LIBRARY, PACKAGE, HEADER = sys.argv[1:]
STRICT = ["-fsyntax-only", "-Wall", "-Wextra", "-Wno-unused-parameter", "-Werror"]


def output_of(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options).stdout


def cflags(package):
    return shlex.split(output_of("pkg-config", "--cflags", package))


def declared_by(header, package):
    """The functions that a user sees, whether or not somebody remembered to export them."""
    text = output_of("cc", "-E", "-P", *cflags(package), "-", input=f"#include <{header}>")
    prototype = r"^[^\s{}][^;{}]*?\b(weft_\w+) ?\((?:[^;{}]*)\)\s*;"
    matches = re.finditer(prototype, text, re.MULTILINE)
    return {match[1] for match in matches if not match[0].startswith(("static", "typedef"))}


def exports_exactly_its_declarations():
    declared = declared_by(HEADER, PACKAGE)
    if HEADER != "weft.h":
        declared -= declared_by("weft.h", "weft-1")
    symbols = output_of("nm", "--dynamic", "--defined-only", "--format=posix", LIBRARY)
    exported = {line.split()[0] for line in symbols.splitlines()}
    # Names with a leading underscore are the toolchain's.
    exported = {name for name in exported if not name.startswith("_") or "weft" in name}

    assert exported
    return [
        *(f"{name} is declared but not exported" for name in sorted(declared - exported)),
        *(f"{name} is exported but not declared" for name in sorted(exported - declared)),
    ]


def has_a_versioned_soname_and_no_executable_stack():
    headers = output_of("objdump", "--private-headers", LIBRARY)
    expected = [rf"SONAME +lib{PACKAGE}\.so\.\d+\n", r"STACK .*\n.* flags rw-"]
    return [f"nothing matches {text}" for text in expected if not re.search(text, headers)]


def links_only_glib():
    needed = re.findall(r"NEEDED +(\S+)", output_of("objdump", "--private-headers", LIBRARY))
    allowed = r"ld-|lib(c|m|dl|rt|pthread|gcc_s|[a-z]+san|(glib|gobject|gio|gmodule)-2\.0)\.so"
    return [f"links {name}" for name in needed if not re.match(allowed, name)]


def compiles_with(compiler, language, standard):
    if not shutil.which(compiler):
        return Skip(f"{compiler} is not installed")
    command = [compiler, "-x", language, f"-std={standard}", *STRICT, *cflags(PACKAGE), "-"]
    # Redeclaring a function with C linkage is an error unless the header gave it that too.
    source = f"#include <{HEADER}>\n"
    if language == "c++":
        source += "".join(
            f'extern "C" decltype ({name}) {name};\n' for name in declared_by(HEADER, PACKAGE)
        )
    outcome = subprocess.run(command, input=source, text=True, capture_output=True, check=False)
    return [outcome.stderr] if outcome.returncode else []


def results():
    checks = [exports_exactly_its_declarations, has_a_versioned_soname_and_no_executable_stack]
    for check in checks + ([links_only_glib] if HEADER == "weft.h" else []):
        yield check.__name__.replace("_", "-"), check()
    for compiler in "gcc", "clang":
        for language, standard in ("c", "c11"), ("c++", "c++11"), ("c++", "c++20"):
            name = f"header-compiles-as-{standard}-with-{compiler}"
            yield name, compiles_with(compiler, language, standard)


report(results())
