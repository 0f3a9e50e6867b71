"""The machine's own Chromium, which can reach loopback alone."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

# Chromium takes `intranet.test` for an ordinary site on plain HTTP, which gets no clipboard API.
_RULES = "MAP intranet.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@contextmanager
def chromium(home):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=[f"--host-resolver-rules={_RULES}", "--no-proxy-server"],
            env={"HOME": str(home), "PATH": os.defpath},
        )
        yield browser
        browser.close()
