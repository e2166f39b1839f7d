"""What a stakeholder sees: on the screen with --present, and in an export."""

import threading
from xml.etree import ElementTree

import pytest

from models.events import Card, Cards, Chart, Link, Result
from models.tables import Table
from tests.charts.gallery import field, over, view
from tests.support.command import run
from tests.support.frames import calls, ces, paused, result, said, sql
from tests.support.screen import open_screen
from tests.support.server import APP, DATA_AGENT, Response
from tui.conversation.audience import as_words, for_audience
from tui.render.charts.compiler import to_svg
from tui.render.charts.figure import draw
from tui.render.lines import plain

TABLE = {"projectId": "hush-project", "datasetId": "hush_data", "tableId": "hush_table"}
DENIED = {"error": {"code": 403, "message": "robot@hush-project.example may not."}}
STEPS = [
    said("Reading hush-project.hush_data.hush_table", kind="PROGRESS"),
    {
        "systemMessage": {
            "schema": {
                "result": {
                    "datasources": [
                        {"bigqueryTableReference": TABLE, "schema": {"fields": [{"name": "hush"}]}}
                    ]
                }
            }
        }
    },
    sql("SELECT n FROM hush_table"),
    {"systemMessage": {"data": {"bigQueryJob": {"projectId": "hush-project", "jobId": "j"}}}},
    {"systemMessage": {"error": {"text": "hush_table is slow"}}},
    {"systemMessage": {"novelty": "hush"}},
    result("totals", [{"n": "4711"}], n="INTEGER"),
]
REMOTE_CHART = {"mark": "bar", "data": {"url": "gs://hush-bucket/rows.csv"}}
NAMED = [
    result("hush_data.hush_table", [{"n": "1"}], n="INTEGER"),
    {"systemMessage": {"chart": {"result": {"vegaConfig": REMOTE_CHART}}}},
]
PRODUCT = {"productId": "hush-id", "sku": "hush-sku", "title": "Kettle", "price": "$30"}
CITED = {"citations": {"citedChunks": [{"title": "gs://hush-bucket/manual.pdf"}]}}
CARDS = {"payload": {"type": "product_detail_carousel", "productDetails": [PRODUCT]}}


@pytest.fixture
def data_session(server):
    server.reply([*STEPS, *NAMED, said("The total is high.")])
    server.reply(DENIED, status=403)
    run("ask", "bq:hush-project.hush_data.hush_table", "Total?", "More?", *at(server))


@pytest.fixture
def support_session(server):
    server.reply(ces(calls("hush_tool")))
    server.reply(ces("Here it is.", CITED, CARDS, {"payload": {"state": "hush"}}))
    answer = 'hush_tool={"token": "hush"}'
    run("ask", APP, "Kettles?", "--var", "hush=1", "--answer", answer, *at(server))


def at(server):
    return "--endpoint", server.url, "--project", "hush-project"


def exported(*arguments):
    done = run("export", "last", "--format", *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("arguments", [["html"], ["md", "--present"], ["txt", "--present"]])
def test_an_export_for_an_audience_holds_the_answer_and_no_detail(data_session, arguments):
    text = exported(*arguments)
    assert all(words in text for words in ("Total?", "total is high", "The agent did not answer."))
    assert "711" in text and "hush" not in text


def test_a_page_holds_cards_and_no_tool_variable_or_product_id(support_session):
    page = exported("html")
    assert "Kettle</p>" in page and "Here it is." in page and "hush" not in page


@pytest.mark.parametrize("arguments", [["html", "--details"], ["html", "--traces"], ["txt"]])
def test_the_full_view_holds_the_details(data_session, arguments):
    assert "robot@hush-project.example" in exported(*arguments)


@pytest.mark.parametrize(
    "arguments",
    [["md", "--present", "--traces"], ["recording", "--present"], ["scenario", "--present"]],
)
def test_an_export_that_cannot_be_for_an_audience_is_refused(support_session, arguments):
    done = run("export", "last", "--format", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert "audience" in done.stderr


async def test_the_stage_names_nothing_until_the_presenter_unfolds_it(server):
    gate = threading.Event()
    server.reply(paused(STEPS, gate, [said("The total is high.")]))
    server.routes["/conversations"] = Response(DENIED, 403)
    async with open_screen(DATA_AGENT, endpoint=server.url, present=True) as screen:
        await screen.say("Total?")
        await screen.sees("711")
        assert "hush" not in screen.text
        gate.set()
        await screen.settled(1)
        await screen.say("/conversations")
        await screen.sees("Other conversations are hidden while presenting.")
        await screen.press("f3")
        await screen.sees("fill  close")
        assert not any(word in screen.text for word in ("hush", "sales", "Trace"))
        assert [table.name for table in screen.view.side.panes["data"].tables] == ["Totals"]
        await screen.click("▸ Details")
        await screen.sees("SELECT n FROM hush_table")


async def test_the_stage_offers_only_this_agents_questions_and_no_titles_unasked(server):
    for target, question in ((DATA_AGENT, "Our own question"), (APP, "hush question")):
        server.reply([said("Yes.")] if target == DATA_AGENT else ces("Yes."))
        run("ask", target, question, "--endpoint", server.url)
    async with open_screen(DATA_AGENT, endpoint=server.url, present=True) as screen:
        await screen.press("ctrl+o")
        await screen.sees("ctrl+t show titles")
        await screen.sees("1 turn")
        assert "question" not in screen.text
        await screen.press("ctrl+t")
        await screen.sees("Our own question")
        assert "hush" not in screen.text
        await screen.press("escape", "up", "up")
        await screen.sees("> Our own question")
        assert screen.app.main.prompt.earlier == ["Our own question"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("league_average_pace_trend", "League average pace trend"),
        ("gdp_per_capita", "GDP per capita"),
        ("lifeExp", "Life exp"),
        ("orders.total_sales", "Orders total sales"),
        ("flipper_length_mm", "Flipper length mm"),
        ("output_MW", "Output MW"),
        ("pH", "pH"),
        ("p_99.5", "p_99.5"),
        ("Sales in € (net_of_tax)", "Sales in € (net_of_tax)"),
        ("_", "_"),
    ],
)
def test_a_name_from_code_reads_as_words_and_keeps_its_units(name, words):
    assert as_words(name) == words


@pytest.mark.parametrize(
    ("messages", "title"),
    [
        (["Hello"], "A conversation with an agent"),
        (["Hello", "Which kettle is best?"], "Which kettle is best?"),
        (["Are wonderful kettles " * 9], "Are wonderful kettles " * 5 + "Are…"),
    ],
)
def test_a_pages_title_is_no_greeting_and_is_not_cut_in_a_word(server, messages, title):
    for _ in messages:
        server.reply(ces("Yes."))
    run("ask", APP, *messages, *at(server))
    assert f"<h1>{title}</h1>" in exported("html")


PACE = view("line", x="game_day:O", y="league_pace:Q")
RATING = view("bar", x="game_day:O", y=field("net_rating:Q", aggregate="sum"))
FOLDED = view("line", x="game_day:O", y="value:Q", color="key:N")


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        (PACE, ["Game day", "League pace"]),
        (view("line", x=field("game_day:O", title="YouTube")), ["YouTube"]),
        ({"layer": [PACE, RATING]}, ["Game day", "League pace, Sum of net rating"]),
        ({"facet": {"row": field("team_name:N")}, "spec": RATING}, ["Team name", "a_b"]),
        ({"transform": [{"fold": ["league_pace", "net_rating"]}], **FOLDED}, ["Net rating"]),
    ],
)
def test_a_charts_field_names_read_as_words_and_its_values_stay(parts, words):
    rows = [{"game_day": 1, "league_pace": 2, "net_rating": 3, "team_name": "a_b"}]
    spec = for_audience(Chart(over(rows, **parts))).spec
    drawing = draw(spec, 100, 30, None, with_points=True)
    texts = ElementTree.fromstring(to_svg(spec)).itertext()
    for shown in "\n".join(map(plain, drawing.lines)), "\n".join(texts):
        assert [one for one in words if one not in shown] == []
        assert "_" not in shown.replace("a_b", "")
    assert "_" not in "".join(drawing.groups[0][0].fields)


def test_a_name_within_a_tables_title_reads_as_words():
    shown = for_audience(Result(Table((), [], "Analysis of monthly_sales")))
    assert shown.table.name == "Analysis of monthly sales"


def test_a_card_keeps_only_its_web_addresses():
    web = Link("Open", "https://shop.example/kettle")
    card = Card("Kettle", links=(web, Link("Image", "gs://hush-bucket/kettle.png")))
    assert for_audience(Cards((card,))).cards[0].links == (web, Link("Image"))
