# SPDX-License-Identifier: LGPL-2.1-or-later
"""The apps and the library in a Russian session. Usage: test_russian.py BUILD-FOLDER"""

# ruff: noqa: RUF001

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from gui import App, run_tests, tool_environment
from web import Held, Server

BUILD = Path(sys.argv[1]).resolve()

TIME_OUT = """
import locale, sys, gi
gi.require_version("Weft", "1")
from gi.repository import Weft

locale.setlocale(locale.LC_ALL, "")
locale.bindtextdomain("weft-1", sys.argv[1])
try:
    Weft.run(Weft.timeout(Weft.sleep(3600), 0))
except TimeoutError as error:
    print(error.message)
"""


def test_library_error(folder):
    command = [sys.executable, "-c", TIME_OUT, BUILD / "po"]
    printed = subprocess.check_output(command, env=os.environ | russian)
    assert printed.decode() == "Время ожидания операции истекло\n"


def test_downloads_window_with_each_plural(folder):
    with Server() as server:
        urls = [server.add("/a", Held())] * 5
        with App([BUILD / "examples/weft-downloads", "--folder", folder, *urls], russian) as app:
            app.find(title="Загрузки")
            app.find(text="В очереди")
            app.find(text="Осталось 5 загрузок")
            for left in *(f"Остались {n} загрузки" for n in (4, 3, 2)), "Осталась 1 загрузка":
                app.click(tooltip_text="Отменить")
                app.find(text=left)


def test_search_window_with_a_library_error(scratch):
    folder = scratch / "папка"
    with App([BUILD / "examples/weft-search", folder], russian) as app:
        app.find(text="Введите текст для поиска")
        app.click(id="query")
        app.type("42")
        app.find(text=lambda text: text.startswith(f"Не удалось прочитать папку «{folder}»"))

        folder.mkdir()
        (folder / "old.txt").write_bytes("Ответ: 42\n".encode("cp1251") * 21)
        app.click(text="Повторить")
        app.find(text="Найдена 21 строка · просмотрен 1 файл")
        app.find(text="Ответ: 42")


def test_desktop_and_metainfo_files(folder):
    for name, title in ("Downloads", "Загрузки"), ("Gallery", "Галерея"), ("Search", "Поиск"):
        stem = BUILD / "data/apps" / f"org.weft.{name}"
        assert f"Name[ru]={title} Weft" in Path(f"{stem}.desktop").read_text()
        assert f'<name xml:lang="ru">{title} Weft<' in Path(f"{stem}.metainfo.xml").read_text()


with tempfile.TemporaryDirectory() as locales:
    command = ["localedef", "-i", "ru_RU", "-f", "UTF-8", f"{locales}/ru_RU.UTF-8"]
    subprocess.run(command, check=True, env=tool_environment())
    russian = {"LOCPATH": locales, "LC_ALL": "ru_RU.UTF-8", "LANGUAGE": "ru"}
    run_tests(globals())
