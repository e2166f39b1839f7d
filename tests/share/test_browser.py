"""The page in Chromium, which all these tests share."""

import asyncio
import io
import shutil
from contextlib import asynccontextmanager, closing
from pathlib import Path

import numpy as np
import pytest
import pytest_asyncio
from PIL import Image
from playwright.async_api import async_playwright, expect

from models.sound import AudioFormat
from tests.share.serving import configure, free_port, serving, share
from tests.support.frames import ces, paused, result
from tests.support.screen import open_screen
from tests.support.server import APP, DATA_AGENT
from tests.support.waiting import until
from tests.voice.signals import tone
from tests.workbench.agent import burst, editing
from tui.render.charts import ChartRenderer
from tui.voice.codecs import to_wav

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
AXE = Path(__file__).parents[1] / "javascript/node_modules/axe-core/axe.min.js"
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 375, "height": 667}, "is_mobile": True, "color_scheme": "dark"}
COUNT_SOUND = """{
  window.played = 0;
  const start = AudioBufferSourceNode.prototype.start;
  AudioBufferSourceNode.prototype.start = function (at) {
    window.played += this.buffer.duration;
    start.call(this, at);
  };
}"""

pytestmark = [
    pytest.mark.asyncio(loop_scope="module"),
    pytest.mark.skipif(not (CHROMIUM and AXE.exists()), reason="run `scripts/setup test`"),
]
widths = pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
expect.set_options(timeout=20_000)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser(tmp_path_factory):
    speech = tmp_path_factory.mktemp("microphone") / "speech.wav"
    bursts = [np.pad(tone(hertz, 0.2, 48_000), (0, 1200)) for hertz in (300, 520, 410, 640)]
    speech.write_bytes(
        to_wav(np.pad(np.concatenate(bursts), 24_000).tobytes(), AudioFormat(rate=48_000))
    )
    flags = [
        *("--disable-background-networking", "--disable-component-update", "--no-proxy-server"),
        *("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"),
        f"--use-file-for-fake-audio-capture={speech}%noloop",
        "--host-resolver-rules=MAP plain.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


@asynccontextmanager
async def opened(browser, url, device=DESKTOP):
    """A page that must raise no error, break no policy and ask for nothing beyond its link."""
    async with await browser.new_context(**device) as context:
        page, faults = await context.new_page(), []
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Policy" in said.text and faults.append(said.text))
        page.on("request", lambda one: one.url.startswith((url, "blob:")) or faults.append(one.url))
        await page.add_init_script(COUNT_SOUND)
        await page.goto(url)
        yield page
        assert faults == []


def button(page, name):
    return page.get_by_role("button", name=name, exact=True).last


async def say(page, text):
    await page.get_by_label("Message").fill(text)
    await page.keyboard.press("Enter")


async def assert_accessible(page):
    await page.evaluate(AXE.read_text("utf-8"))
    found = await page.evaluate("axe.run({resultTypes: ['violations']}).then((r) => r.violations)")
    serious = (one for one in found if one["impact"] in ("serious", "critical"))
    assert [(one["id"], one["nodes"][0]["html"]) for one in serious] == []
    assert (
        await page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    )


async def hears(page):
    await page.evaluate(
        "new Promise((done) => { setInterval(() => window.played > 0.5 && done(), 50); })"
    )


@widths
async def test_a_visitor_gets_a_tool_answer_from_the_terminal_comments_and_speaks(browser, device):
    async with open_screen() as screen:
        _, url = await share(screen, "try")
        async with opened(browser, url, device) as page:
            chat = page.locator("#chat")
            await expect(page.get_by_text("The host sees and stores")).to_be_visible()
            await button(page, "Where is order 1042?").click()
            await screen.sees("Visitor 1 waiting")
            await expect(page.get_by_text("Working", exact=True)).to_be_visible()
            await screen.press("alt+n")
            await editing(screen)
            await burst(screen, '{"status": "shipped", "carrier": "Snail Mail"}', ["ctrl+s"])
            await expect(page.get_by_role("status")).to_contain_text("Snail Mail")
            await screen.press("alt+p")

            await button(page, "Wrong answer").click()
            await expect(button(page, "Wrong answer")).to_have_attribute("aria-pressed", "true")
            await button(page, "Comment").click()
            await page.keyboard.type("Too slow")
            await page.keyboard.press("Tab")
            await page.keyboard.press("Tab")
            await page.keyboard.press("Enter")
            await expect(chat).to_contain_text("Too slow")
            await page.get_by_label("Message").fill("half a thought")
            await page.reload()
            await expect(chat).to_contain_text("Snail Mail")
            await expect(chat).to_contain_text("Too slow")
            await expect(page.get_by_label("Message")).to_have_value("half a thought")

            await button(page, "Microphone").click()
            await expect(chat.locator(".card").first).to_be_visible(timeout=30_000)
            await hears(page)
            assert screen.app.main.tabs.views[1].session.conversation.turn.utterance.heard
            await assert_accessible(page)
            await button(page, "Microphone").click()
            await until(lambda: not screen.app.main.tabs.views[1].session.voice_call)
            await screen.say("/feedback")
            await screen.sees("Wrong  Too slow")
            await screen.press("escape")
            await screen.say("/share stop")
            await expect(page.get_by_role("alert")).to_have_text("This link has ended.")


async def test_charts_and_tables_on_both_links_at_both_widths(browser):
    question = "Which countries have the most people?"
    async with open_screen("demo:analytics") as screen:
        watch, trying = await share(screen, "try")
        await screen.say(question)
        for url, device in ((trying, DESKTOP), (trying, PHONE), (watch, DESKTOP)):
            async with opened(browser, url, device) as page:
                if url == trying:
                    await say(page, question)
                else:
                    await expect(page.get_by_label("Message")).to_be_hidden()
                chart = page.locator(".chart img[src^='data:image/svg+xml']")
                await expect(chart).to_be_visible(timeout=40_000)
                assert await chart.evaluate("(img) => img.decode().then(() => img.naturalWidth)")
                await expect(page.locator("#working")).to_be_hidden()
                picture = Image.open(io.BytesIO(await chart.screenshot())).convert("L")
                _, commonest = max(picture.getcolors())
                assert (commonest < 64) == (device == PHONE)  # whose page is dark
                if url == watch:  # the chart stays beside the words after it, and covers none
                    drawn = await chart.evaluate("(img) => img.naturalWidth")
                    assert (await chart.bounding_box())["width"] > 1.1 * drawn  # so text is large
                    words = await page.locator(".agent > p").last.bounding_box()
                    assert words["x"] + words["width"] <= (await chart.bounding_box())["x"]
                first_row = page.get_by_role("row").nth(1)
                for country in ("Bangladesh", "United States", "China"):
                    await page.get_by_role("columnheader").first.get_by_role("button").click()
                    await expect(first_row).to_contain_text(country)
                async with page.expect_download() as download:
                    await button(page, "Download CSV").click()
                assert "China,Asia,1318683096" in (await (await download.value).path()).read_text(
                    "utf-8"
                )
                await assert_accessible(page)


async def test_a_stream_stays_text_and_outlasts_a_sleeping_phone(browser, server, gate):
    rows = [f"| row {n} | {n} |\n" for n in range(300)]
    markup = f'<img src="{server.url}/image" onerror="throw 1"> [link](javascript:1)\n\n'
    server.reply(paused(ces(markup, "| a | b |\n|--|--|\n", *rows[:150]), gate, ces(*rows[150:])))
    async with serving(APP, endpoint=server.url) as url, opened(browser, url, PHONE) as page:
        await say(page, "x" * 4001)
        await expect(page.get_by_role("alert")).to_contain_text("limit of 4,000")
        await say(page, "<script>throw 2</script>")
        await expect(page.locator("td").last).to_have_text("149")
        await button(page, "b").click()
        await expect(page.locator("th[aria-sort]")).to_be_visible()
        await page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        gate.set()
        await expect(button(page, "Comment")).to_be_in_viewport()
        assert await page.locator("td:last-child").all_text_contents() == [*map(str, range(300))]
        assert await page.locator("#chat table").count() == 1
        assert await page.locator("#chat :is(img, script, a:not([href^=http]))").count() == 0
    assert len(server.turns) == 1


async def test_a_visitor_reads_a_long_answer_from_its_start_and_hears_cells_apart(browser, server):
    table = "| a | b |\n|--|--|\n| 12 | 34 |\n\n"
    for word in ("First", "Second"):
        server.reply(ces(f"{word} answer.\n\n", table, "More.\n\n" * 60))
    async with serving(APP, endpoint=server.url) as url, opened(browser, url, PHONE) as page:
        for turn, word in enumerate(("First", "Second"), 1):
            await say(page, "Go on")
            await expect(page.locator(".rate button[value=good]")).to_have_count(turn)
            await expect(page.locator("#chat").get_by_text(f"{word} answer.")).to_be_in_viewport()
            await expect(page.get_by_role("status")).to_contain_text("12 34")
            await button(page, "Comment").scroll_into_view_if_needed()
        await page.set_viewport_size({"width": 360, "height": 667})
        await button(page, "Good answer").click()
        await expect(button(page, "Good answer")).to_have_attribute("aria-pressed", "true")
        await expect(button(page, "Good answer")).to_be_in_viewport()


async def test_watchers_see_an_answers_start_until_the_presenter_pages_on(browser, server):
    for word in ("First", "Second"):
        server.reply(ces(f"{word} answer.\n\n", "More.\n\n" * 20, f"{word} ending."))
    async with open_screen(APP, endpoint=server.url) as screen:
        url, _ = await share(screen)
        async with opened(browser, url) as page:
            chat, more = page.locator("#chat"), page.get_by_text("More below")
            for word in ("First", "Second"):
                await screen.say("Go on")
                await expect(chat.get_by_text(f"{word} ending.")).to_be_attached()
                await expect(page.locator("#working")).to_be_hidden()
                await expect(chat.get_by_text(f"{word} answer.")).to_be_in_viewport()
                await expect(more).to_be_visible()
                await screen.press("pagedown", "pagedown")
                await expect(chat.get_by_text(f"{word} ending.")).to_be_in_viewport()
                await expect(more).to_be_hidden()
                await screen.press("pageup")
                await expect(more).to_be_visible()


async def test_a_top_ten_is_on_the_page_whole_with_a_line_for_each_row(browser, server):
    figures = {f"figure_number_{n}": n for n in range(12)}
    rows = [{"shop": f"Shop number {n}", **figures} for n in range(10)]
    server.reply([result("shops", rows, shop="STRING", **dict.fromkeys(figures, "INTEGER"))])
    async with serving(DATA_AGENT, endpoint=server.url) as url, opened(browser, url, PHONE) as page:
        await say(page, "Go on")
        name = page.get_by_role("cell", name="Shop number 9")
        assert (await name.bounding_box())["height"] < 40
        assert await page.locator(".grid").evaluate("(one) => one.scrollHeight <= one.clientHeight")


async def test_a_charts_labels_fit_in_the_browsers_own_font(browser):
    rows = [{"land": "United States of America", "n": 3}, {"land": "Peru", "n": 1}]
    y = {"field": "land", "type": "nominal", "title": None}
    encoding = {"y": y, "x": {"field": "n", "type": "quantitative"}}
    spec = {"data": {"values": rows}, "mark": "bar", "encoding": encoding}
    with closing(ChartRenderer()) as charts:
        drawings = [await charts.svg(spec), await charts.phone_svg(spec)]
    async with await browser.new_page() as page:
        for svg in drawings:
            await page.set_content(svg.decode())
            label = await page.get_by_text("United States").bounding_box()
            assert label["x"] >= (await page.locator("svg").bounding_box())["x"]


async def test_the_page_says_why_plain_http_has_no_microphone_and_still_plays(browser):
    port = free_port()
    configure(f'[share]\nport = {port}\npublic_url = "http://plain.test:{port}"\nplain_http = true')
    async with serving() as url, opened(browser, url) as page:
        await button(page, "Microphone").click()
        await expect(page.get_by_role("alert")).to_contain_text("only over HTTPS")
        await say(page, "Goodbye")
        await expect(button(page, "Comment")).to_be_visible()
        await button(page, "Play the spoken reply").click()
        await asyncio.wait_for(hears(page), 20)
        await button(page, "Start again").click()
        await expect(page.get_by_text("What would you like to ask?")).to_be_visible()
