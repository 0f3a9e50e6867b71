"""`publish`, and the slowest key press in its site's filter, in Chromium."""

import shutil
from statistics import median

from bench.measure import Figure, Job, side_by_side
from tests.support.browser import chromium

# The first letters match nearly every skill, and the last Backspace brings the whole list back.
TYPED = "e code review"
# From the key's event to the end of the frame that shows its result, without the wait for vsync.
TIMER = """() => {
  window.costs = []
  addEventListener("keydown", () => { window.pressed = performance.now() }, true)
  addEventListener("input", () => {
    const handled = performance.now() - pressed
    requestAnimationFrame(() => {
      const drawing = performance.now()
      const channel = new MessageChannel()
      channel.port1.onmessage = () => costs.push(handled + performance.now() - drawing)
      channel.port2.postMessage(null)
    })
  })
}"""


def measure(library, server, names, runs):
    site = library.root / "www/published"
    runs = min(runs, 5 if len(names) <= 100 else 1)
    command = library.command("publish", ".agents/skills", "--out", site, "--accept-risk")
    edited = library.path(f".agents/skills/{names[0]}/SKILL.md")
    original = edited.read_bytes()
    jobs = {
        "publish": Job(command, lambda: shutil.rmtree(site, ignore_errors=True)),
        "publish, after one edit": Job(
            command, lambda: edited.write_bytes(edited.read_bytes() + b"More.\n")
        ),
    }
    yield from side_by_side(jobs, library, library.env, runs).items()
    edited.write_bytes(original)
    if shutil.which("chromium"):
        with chromium(library.home) as browser:
            url = f"{server.url}/published/"
            loads, keys = zip(*(_visit(browser, url) for _ in range(3)), strict=True)
        yield "site: load the list", Figure(median(loads))
        yield "site: slowest key press", Figure(median(keys))


def _visit(browser, url):
    page = browser.new_page()
    page.goto(url)
    load = page.evaluate("performance.getEntriesByType('navigation')[0].domContentLoadedEventEnd")
    page.evaluate(TIMER)
    page.focus("#filter")
    for key in (*TYPED, *["Backspace"] * len(TYPED)):
        page.wait_for_timeout(150)
        page.keyboard.press(key)
    page.wait_for_timeout(500)
    slowest = max(page.evaluate("costs"))
    page.close()
    return load, slowest
