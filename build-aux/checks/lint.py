# SPDX-License-Identifier: LGPL-2.1-or-later
"""The formatters, linters and type checkers. One check is one tool on one file."""

import filecmp
import json
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import forge
from suites import configure
from tally import ROOT, WORK, Command, Tally, run

CONFIG = ROOT / "build-aux/lint"
NODE_MODULES = CONFIG / "node_modules"
RUFF = "ruff=0.16"

SUFFIXES = {".c": "c", ".h": "header", ".py": "python", ".js": "js", ".mjs": "js", ".sh": "shell"}
INTERPRETERS = {b"python": "python", b"gjs": "js", b"sh": "shell"}

# The name of a check, and its command.
Job = tuple[str, Command]


def language_of(file: str) -> str | None:
    path = ROOT / file
    if path.suffix:
        return SUFFIXES.get(path.suffix)
    with path.open("rb") as stream:
        shebang = re.match(rb"#!.*?(python|gjs|sh)", stream.readline())
    return INTERPRETERS[shebang[1]] if shebang else None


def list_files(paths: list[Path]) -> list[str]:
    listing = run(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *paths])
    listing.check_returncode()
    return sorted({file for file in listing.stdout.split("\0") if (ROOT / file).is_file()})


def without_tests(files: list[str]) -> list[str]:
    return [file for file in files if not file.startswith("tests/")]


def each(tool: str, command: Command, files: list[str]) -> list[Job]:
    return [(f"{tool} {file}", [*command, file]) for file in files]


def clang_tidy_jobs(tally: Tally, files: list[str]) -> list[Job]:
    build = configure(tally, "lint", ["-Dpython=enabled"], {"CC": "clang"})
    if not build:
        return []

    targets = run(["ninja", "-C", build, "-t", "targets", "all"]).stdout
    headers = re.findall(r"^(\S+\.h): CUSTOM_COMMAND", targets, re.MULTILINE)
    if not tally.require("generate headers", run(["ninja", "-C", build, *headers])):
        return []

    config = f"--config-file={CONFIG / 'clang-tidy.yml'}"
    return each("clang-tidy", ["clang-tidy", "--quiet", config, "-p", build], files)


def python_jobs(tally: Tally, files: list[str]) -> list[Job]:
    mypy = ["mypy", f"--config-file={CONFIG / 'mypy.ini'}", f"--cache-dir={WORK / 'mypy'}"]
    jobs = each("mypy", mypy, without_tests(files))

    if prefix := forge.provide(tally, "ruff", [RUFF]):
        ruff, options = prefix / "bin/ruff", ["--no-cache", f"--config={CONFIG / 'ruff.toml'}"]
        jobs += each("ruff check", [ruff, "check", *options], files)
        jobs += each("ruff format", [ruff, "format", "--diff", *options], files)
    return jobs


def install_node_modules(tally: Tally) -> bool:
    lock, installed = CONFIG / "package-lock.json", NODE_MODULES / "installed-lock.json"
    if installed.exists() and filecmp.cmp(lock, installed, shallow=False):
        return True
    if not tally.require("npm ci", run(["npm", "ci", "--ignore-scripts", "--prefix", CONFIG])):
        return False
    shutil.copy(lock, installed)
    return True


def js_jobs(tally: Tally, files: list[str]) -> list[Job]:
    if not install_node_modules(tally):
        return []

    config = f"--config={CONFIG / 'eslint.config.mjs'}"
    jobs = each("eslint", [NODE_MODULES / ".bin/eslint", "--max-warnings=0", config], files)

    # tsc takes either a project or files, so the files go into a project of their own.
    sources = [file for file in without_tests(files) if not file.startswith("build-aux/")]
    if sources:
        project = WORK / "tsconfig.json"
        names = [str(ROOT / file) for file in sources] + list(map(str, CONFIG.glob("*.d.ts")))
        project.write_text(json.dumps({"extends": str(CONFIG / "tsconfig.json"), "files": names}))
        jobs.append(("tsc", [NODE_MODULES / ".bin/tsc", "--project", project]))

    if any(file.startswith("src/bindings/js/") for file in files):
        project = ROOT / "tests/bindings/js/tsconfig.json"
        jobs.append(("tsc weft.d.ts", [NODE_MODULES / ".bin/tsc", "--project", project]))
    return jobs


def check(tally: Tally, paths: list[Path]) -> None:
    WORK.mkdir(exist_ok=True)
    files: dict[str | None, list[str]] = {language: [] for language in SUFFIXES.values()}
    for file in list_files(paths):
        files.setdefault(language_of(file), []).append(file)

    clang_format = ["clang-format", "--dry-run", "--Werror"]
    jobs = each("clang-format", clang_format, files["c"] + files["header"])
    jobs += each("shellcheck", ["shellcheck"], files["shell"])
    for language, make_jobs in ("c", clang_tidy_jobs), ("python", python_jobs), ("js", js_jobs):
        if files[language]:
            jobs += make_jobs(tally, files[language])

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = pool.map(run, [command for _, command in jobs])
        for (name, _), outcome in zip(jobs, outcomes, strict=True):
            tally.check(name, outcome)


def everything(tally: Tally) -> None:
    check(tally, [ROOT])
