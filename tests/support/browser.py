"""The console in headless Chromium."""

import re
from contextlib import closing, contextmanager
from urllib.parse import quote

from playwright.sync_api import expect

WAIT_MILLIS = 60_000
expect.set_options(timeout=WAIT_MILLIS)

# Each text whose contrast with its background is below WCAG's 4.5.
FAINT_TEXTS = """() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const channels = (color) => {
    canvas.clearRect(0, 0, 1, 1);
    canvas.fillStyle = color;
    canvas.fillRect(0, 0, 1, 1);
    return [...canvas.getImageData(0, 0, 1, 1).data].map((byte) => byte / 255);
  };
  const linear = (part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
  const light = (color) => {
    const [red, green, blue] = channels(color).map(linear);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const ground = (element) => {
    const color = getComputedStyle(element).backgroundColor;
    return channels(color)[3] === 1 ? color : ground(element.parentElement);
  };
  const isFaint = (element) => {
    const ratio = light(getComputedStyle(element).color) / light(ground(element));
    return Math.max(ratio, 1 / ratio) < 4.5;
  };
  return [...document.body.querySelectorAll("*")]
    .filter((element) => element.textContent.trim() && isFaint(element))
    .map((element) => element.textContent);
}"""


def route_of(connector, tab=""):
    return f"#/connectors/{quote(connector, safe='')}/{tab}"


@contextmanager
def open_console(browser, worker, route="", failed_loads=(), prefix="", **options):
    """Fails on a request elsewhere, a dialog, or any error but the loads that are meant to fail.

    With `prefix`, the browser sees the worker under that path, as behind a proxy.
    """
    root = f"{worker.url}{prefix}/"
    faults = []

    def note_message(message):
        is_load = message.text.startswith("Failed to load resource")
        is_meant = is_load and any(each in message.text for each in failed_loads)
        if message.type in ("error", "warning") and not is_meant:
            faults.append(f"{message.text} ({message.location['url']})")

    def note_request(request):
        if not request.url.startswith(root):
            faults.append(f"a request to {request.url}")

    def note_dialog(dialog):
        faults.append(f"a dialog: {dialog.message}")
        dialog.dismiss()

    def strip_prefix(passing):
        passing.fulfill(response=passing.fetch(url=passing.request.url.replace(prefix, "", 1)))

    # The zone is not UTC, so that a local time would show.
    with closing(browser.new_context(timezone_id="Asia/Seoul", **options)) as context:
        context.set_default_timeout(WAIT_MILLIS)
        page = context.new_page()
        page.on("console", note_message)
        page.on("request", note_request)
        page.on("dialog", note_dialog)
        page.on("pageerror", lambda error: faults.append(error.stack))
        if prefix:
            page.route(f"{root}**", strip_prefix)
        page.goto(f"{root}ui/{route}")
        try:
            yield page
        finally:
            page.unroute_all(behavior="ignoreErrors")
            assert not faults, faults


def card(page, title):
    return page.get_by_role("region", name=title, exact=True)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def figure(scope, label):
    """The value and the note under a label."""
    return scope.locator(".figures > div").filter(has_text=re.compile(f"^{label}")).locator("dd")


def tab_to(page, target):
    """Moves the focus there by the Tab key alone."""
    expect(target).to_be_visible()
    for _ in range(40):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab does not reach {target}")


def press_on(page, target, key="Enter"):
    tab_to(page, target)
    page.keyboard.press(key)


def await_poll(page):
    """Returns once the page has shown another overview."""
    pulse = page.locator("#pulse")
    expect(pulse).not_to_have_text(pulse.inner_text())
