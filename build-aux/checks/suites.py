# SPDX-License-Identifier: LGPL-2.1-or-later
"""The test suite, in each configuration that it has to pass in."""

import os
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

import forge
from tally import ROOT, WORK, Command, Environment, Tally, run

MIN_COVERAGE = 90

GCC = {"CC": "gcc"}
C_ONLY = ["-Dintrospection=disabled", "-Dexamples=disabled"]
# These look at the tree and the docs, so one configuration is enough for them.
WITHOUT_PROJECT = ["--no-suite=project"]

FORGE_PACKAGES = [
    *("glib", "gtk4", "gobject-introspection", "pygobject", "meson", "pkg-config"),
    # What their pkg-config files require.
    *("expat", "zlib", "liblzma-devel", "xorg-xorgproto"),
]


def configure(tally: Tally, stage: str, options: list[str], env: Environment) -> Path | None:
    build = WORK / stage
    setup = ["meson", "setup", "-Dwerror=true", "-Dtests=enabled", *options, str(build)]
    if (build / "build.ninja").exists():
        setup.append("--reconfigure")
    return build if tally.require(f"{stage}: configure", run(setup, env)) else None


def run_suite(
    tally: Tally,
    stage: str,
    options: list[str],
    test_options: Sequence[str] = WITHOUT_PROJECT,
    env: Environment = GCC,
) -> Path | None:
    build = configure(tally, stage, options, env)
    if not build:
        return None
    ninja: Command = ["ninja", "-C", build, "-k", "0"]
    if not tally.require(f"{stage}: build", run(ninja, env)):
        return None

    for old in build.glob("meson-logs/testlog*.json"):
        old.unlink()
    for old in build.rglob("*.gcda"):
        old.unlink()

    already_failed = len(tally.failures)
    outcome = run(["meson", "test", "-C", build, *test_options], env)
    # Meson names the log after the wrapper, if there is one.
    for log in build.glob("meson-logs/testlog*.json"):
        tally.add_meson_log(stage, log)
    if len(tally.failures) == already_failed:
        tally.require(f"{stage}: meson test", outcome)
    return build


def slower(times: int) -> list[str]:
    return [*WITHOUT_PROJECT, f"--timeout-multiplier={times}"]


def gcc(tally: Tally) -> None:
    features = ["gtk", "introspection", "python", "vapi", "examples"]
    run_suite(tally, "gcc", [f"-D{feature}=enabled" for feature in features], [])


def docs(tally: Tally) -> None:
    options = ["-Ddocs=enabled", "-Dexamples=disabled", "-Dtests=disabled", "-Doptimization=0"]
    run_suite(tally, "docs", options, ["--suite=reference"])


def asan(tally: Tally) -> None:
    run_suite(tally, "asan", ["-Db_sanitize=address,undefined", "-Doptimization=1"], slower(3))


def tsan(tally: Tally) -> None:
    run_suite(tally, "tsan", ["-Db_sanitize=thread", "-Doptimization=1", *C_ONLY], slower(5))


def valgrind(tally: Tally) -> None:
    wrapper = [
        *("valgrind", "--quiet", "--error-exitcode=1", "--fair-sched=yes", "--num-callers=30"),
        *("--leak-check=full", "--show-leak-kinds=definite", "--errors-for-leak-kinds=definite"),
    ]
    selection = ["--suite=base", "--suite=core", f"--wrapper={shlex.join(wrapper)}"]
    run_suite(tally, "valgrind", ["-Dgtk=disabled", *C_ONLY], [*selection, *slower(10)])


def fallbacks(tally: Tally) -> None:
    options = ["-Dcontext_switch=ucontext", "-Dpoller=glib", "-Dstack_guard=mprotect"]
    run_suite(tally, "fallbacks", options, slower(2), {"CC": "clang"})


def borrow_glib_testing() -> Path:
    """Makes the system's glib-testing, which conda-forge lacks, visible without its GLib."""
    folder = WORK / "glib-testing"
    folder.mkdir(parents=True, exist_ok=True)

    def variable(name: str) -> Path:
        return Path(run(["pkg-config", f"--variable={name}", "glib-testing-0"]).stdout.strip())

    for library in variable("libdir").glob("libglib-testing-0.so*"):
        shutil.copy(library, folder)
    (folder / "glib-testing-0.pc").write_text(
        "Name: glib-testing\nDescription: The system's glib-testing\nVersion: 0\n"
        f"Requires: gio-2.0\nLibs: -L{shlex.quote(str(folder))} -lglib-testing-0\n"
        f"Cflags: -I{variable('includedir') / 'glib-testing-0'}\n"
    )
    return folder


def run_suite_on_forge(
    tally: Tally, stage: str, wanted: str, options: list[str], selection: list[str]
) -> None:
    prefix = forge.provide(tally, stage, [wanted, *FORGE_PACKAGES])
    if not prefix:
        return

    modules = [prefix / "lib/pkgconfig", prefix / "share/pkgconfig", borrow_glib_testing()]
    env = {
        **GCC,
        "PATH": f"{prefix / 'bin'}:{os.environ['PATH']}",
        "PKG_CONFIG": str(prefix / "bin/pkg-config"),
        "PKG_CONFIG_LIBDIR": ":".join(map(str, modules)),
        "LDFLAGS": shlex.quote(f"-Wl,-rpath,{prefix / 'lib'}"),
    }
    versions = run(["pkg-config", "--modversion", "glib-2.0", "gtk4", "pygobject-3.0"], env)
    python = run(["python3", "--version"], env).stdout.strip()
    print(f"   GLib, GTK and PyGObject {', '.join(versions.stdout.split())}; {python}", flush=True)

    # The system's Vala and GJS belong to the system's GLib.
    options = [*options, "-Dgtk=enabled", "-Dintrospection=enabled", "-Dvapi=disabled"]
    run_suite(tally, stage, options, [*selection, *slower(2), "--no-suite=js"], env)


def newest(tally: Tally) -> None:
    # The newest GLib and the newest Python are seldom built against the same libffi.
    run_suite_on_forge(tally, "newest-glib", "glib>=2.90", [], [])

    # From 3.14 on Python checks the stack pointer, which fibers move.
    options = ["-Dexamples=disabled", "-Doptimization=0"]
    selection = ["--suite=fiber", "--suite=python"]
    run_suite_on_forge(tally, "newest-python", "python>=3.14", options, selection)


def coverage(tally: Tally) -> None:
    options = ["-Db_coverage=true", "-Doptimization=0", "-Dc_args=-fprofile-update=atomic"]
    build = run_suite(tally, "coverage", options, slower(3))
    if not build:
        return

    report = build / "coverage.txt"
    gcovr = ["gcovr", f"--root={ROOT}", "--filter=src/", f"--output={report}", "--print-summary"]
    outcome = run([*gcovr, f"--fail-under-line={MIN_COVERAGE}", build])
    tally.check(f"coverage of src/, listed in {report}", outcome)
    print("  ", *(line for line in outcome.stdout.splitlines() if line.startswith("lines:")))


def install(tally: Tally) -> None:
    outcome = run([ROOT / "build-aux/check-install"])
    tally.add_program("check-install", outcome.stdout, succeeded=outcome.returncode == 0)
