"""Opens a page in headless Chromium."""
import os
import shutil
import subprocess
import tempfile

import lxml.html
import pytest

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update"]


def open_page(path):
    """The document as the browser has built it."""
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("chromium is not on PATH")
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        shown = subprocess.run(
            [chromium, *FLAGS, *as_root, f"--user-data-dir={profile}", "--dump-dom", path.as_uri()],
            capture_output=True, encoding="utf-8", timeout=120, check=True)
    page = lxml.html.fromstring(shown.stdout)
    assert not page.xpath("//script | //img | //link | //*[@src or @href]")
    return page


def table_under(page, heading):
    rows = page.xpath(f"//h2[.='{heading}']/following::table[1]/tbody/tr")
    return [["".join(cell.itertext()).strip() for cell in row] for row in rows]
