"""The live page in Chromium, and the operator's keys while a crowd uses it."""

import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from random import Random
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks import frames, peers, texts
from benchmarks.figures import Row, interleave
from benchmarks.lab import GREETED, PROGRAMS, warmed
from tests.support.server import APP

WATCHERS, VISITORS = 50, 10
SLOW_LINK = {"offline": False, "latency": 150, "downloadThroughput": 2e5, "uploadThroughput": 1e5}
CAP_MS = 120_000

_FLAGS = [
    *("--disable-background-networking", "--disable-component-update", "--no-proxy-server"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",  # this favours a page that tries
]
_BOX = "textarea:enabled"
# The page notes the times itself, since Playwright's own waiting looks only now and then.
_NOTE_KEYS = "addEventListener('keydown', () => { window.keyAt = performance.now(); }, true)"
_SINCE_KEY = "(word) => document.body.textContent.includes(word) && performance.now() - keyAt"


def page(lab):
    lab.serve("long", _marked(texts.mixed, 20_000))
    lab.serve("table", _marked(texts.table, 20_000))
    lab.serve("table10", _marked(texts.table, 200_000))
    lab.new_home()
    with (
        _serving(lab, *lab.callboard("share", APP, "--no-screen")) as ours,
        _serving(lab, peers.program("gradio"), PROGRAMS / "gradio_chat.py", lab.url) as theirs,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_FLAGS)

        def both(measure, *arguments):
            sides = (partial(measure, browser, url, *arguments) for url in (ours, theirs))
            own, peer = interleave(lab.runs, *sides)
            return own, "Gradio", peer

        yield Row("Live page: a cold load", *both(_kilobytes), "50 KB", "30 KB", "KB")
        yield Row("Live page: the first key at 1.6 Mbit/s and 150 ms", *both(_first_key), "4x")
        yield Row("Live page: the last word of 20 KB", *both(_last_word, "long"), "5x")
        sizes = (partial(_last_word, browser, ours, name) for name in ("table10", "table"))
        large, usual = interleave(lab.runs, *sizes)
        yield Row("Live page: one table of 200 KB", large, "one of 20 KB", usual, "≤ 12x")


def crowd(lab):
    lab.serve("slow", _marked(texts.mixed, 3000))
    ((usual, worst),) = interleave(lab.runs, partial(_delays, lab))
    work = f"Key echo with {WATCHERS} watchers, and {VISITORS} visitors at 20 chunks a second each"
    yield Row(f"{work}, median", usual, required="25 ms")
    yield Row(f"{work}, worst", worst, required="100 ms")


def _marked(make, size):
    return frames.streamed(texts.marked(make(Random(size), size)))


@contextmanager
def _serving(lab, *command):
    """Yield the address that a server prints."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, text=True, **pipes, **lab.surroundings) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


@contextmanager
def _new_tab(browser):
    """Yield a page with an empty cache, and its connection to the network's controls."""
    with browser.new_context() as context:
        context.set_default_timeout(CAP_MS)
        context.add_init_script(_NOTE_KEYS)
        tab = context.new_page()
        network = context.new_cdp_session(tab)
        network.send("Network.enable")
        yield tab, network


def _type(tab, url, text):
    tab.goto(url, wait_until="commit")
    tab.wait_for_function(
        "(selector) => { const box = document.querySelector(selector); box?.focus();"
        " return box && box === document.activeElement; }",
        arg=_BOX,
    )
    tab.keyboard.type(text)
    assert tab.locator(_BOX).first.input_value() == text


def _load(tab, network, url, text):
    """Type, wait for a second with no download, and return the bytes that came.

    Gradio keeps a stream open, so Playwright never finds the network idle.
    """
    sizes, known = [], None
    network.on("Network.loadingFinished", lambda done: sizes.append(done["encodedDataLength"]))
    _type(tab, url, text)
    while known != (known := len(sizes)):
        tab.wait_for_timeout(1000)
    return sum(sizes)


def _kilobytes(browser, url):
    with _new_tab(browser) as (tab, network):
        return _load(tab, network, url, "x") / 1000


def _first_key(browser, url):
    with _new_tab(browser) as (tab, network):
        network.send("Network.emulateNetworkConditions", SLOW_LINK)
        _type(tab, url, "x")
        return tab.evaluate("keyAt") / 1000


def _last_word(browser, url, question):
    with _new_tab(browser) as (tab, network):
        _load(tab, network, url, "hello")
        tab.keyboard.press("Enter")
        tab.wait_for_function(_SINCE_KEY, arg=GREETED)
        tab.wait_for_timeout(500)  # the first turn's own loading is not what is timed
        tab.locator(_BOX).first.fill(question)
        tab.keyboard.press("Enter")
        return tab.wait_for_function(_SINCE_KEY, arg=texts.LAST).json_value() / 1000


def _delays(lab):
    """The presenter's own session streams too, or the watchers would have nothing to be sent."""
    lab.new_home()
    with lab.screen(*lab.callboard("share", APP)) as screen:
        screen.shown("turns left", screen.started)
        screen.settle()
        watch, trying = (word for word in screen.picture().split() if word.startswith("http://"))
        screen.press("\x1b", "Shared")
        warmed(screen)
        numbers = watch, str(WATCHERS), trying, str(VISITORS), texts.LAST
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([sys.executable, PROGRAMS / "crowd.py", *numbers], **pipes) as others:
            try:
                assert others.stdout.readline()
                screen.prepare("slow")
                others.stdin.write(b"\n")
                others.stdin.flush()
                since = screen.send("\r")
                screen.shown("Type a message", since)
                _, delays = screen.type_until(texts.LAST, since, cap=40)
                assert others.wait(20) == 0
            finally:
                others.kill()
        return median(delays), max(delays)
