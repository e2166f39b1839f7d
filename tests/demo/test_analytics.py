import csv
import gzip
import io
from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.demo.talking import ask
from tui.demo.agents import AGENTS
from tui.demo.analytics import prompts
from tui.demo.analytics.database import select

UNKNOWN = "isn't in my script"
PACKED = files("tui.demo.analytics").joinpath("gapminder.csv.gz").read_bytes()
SOURCE = list(csv.DictReader(io.StringIO(gzip.decompress(PACKED).decode())))


@pytest.fixture(scope="module")
def tour(http):
    """Every answer that the suggestions and follow-ups lead to."""
    waiting, answers = [(question,) for question in AGENTS["analytics"].suggestions], {}
    while waiting:
        history = waiting.pop()
        if history[-1] not in answers:
            answer = answers[history[-1]] = ask(http, *history)
            waiting += [(*history, onward) for onward in answer.parts("FOLLOWUP_QUESTIONS")]
    return answers


def test_follow_ups_alone_tour_every_kind_of_message(tour):
    assert not [question for question, answer in tour.items() if UNKNOWN in answer.text]
    assert all(answer.parts("FOLLOWUP_QUESTIONS") for answer in tour.values())
    assert {key for answer in tour.values() for message in answer for key in message} == {
        *("text", "schema", "data", "analysis", "chart", "error"),
        *("exampleQueries", "citation", "groupId"),
    }
    charts = [chart for answer in tour.values() for chart in answer.all("chart", "result")]
    assert {chart["vegaConfig"]["mark"] for chart in charts} == {"bar", "line", "circle", "arc"}
    events = tour[prompts.FORECAST].all("analysis", "progressEvent")
    assert len({kind for event in events for kind in event}) == 10
    assert len(tour[prompts.EVERYTHING].rows) == len(SOURCE) == 1704
    assert tour[prompts.OVER_90].rows == []
    assert tour[prompts.JAPAN].rows[0]["years_gained"] is None
    assert "looker" in tour[prompts.LOOKER].all("data", "query")[0]


def test_the_sql_shown_gives_the_rows_shown(tour):
    shown = [answer for answer in tour.values() if answer.all("data", "generatedSql")]
    assert len(shown) > 8
    for answer in shown:
        assert select(answer.all("data", "generatedSql")[0]).rows == answer.rows


def test_the_presentation_is_all_in_the_script(http):
    lines = AGENTS["analytics"].lines
    for count in range(1, len(lines) + 1):
        assert UNKNOWN not in ask(http, *lines[:count]).text


def test_a_ranking_agrees_with_the_source_file(http):
    answer = ask(http, "What were the three poorest countries in Europe in 1962?")
    rows = [row for row in SOURCE if (row["continent"], row["year"]) == ("Europe", "1962")]
    rows.sort(key=lambda row: float(row["gdpPercap"]))
    assert [row["country"] for row in answer.rows] == [row["country"] for row in rows[:3]]
    assert f"${float(rows[0]['gdpPercap']):,.0f}" in answer.text


def test_every_country_is_known_by_its_name(http):
    for row in (row for row in SOURCE if row["year"] == "1982"):
        answer = ask(http, f"What was the population of {row['country'].upper()} in 1982?")
        assert f"{row['country']} in 1982: population **{int(row['pop']):,}**" in answer.text


@pytest.mark.parametrize(
    ("questions", "said"),
    [
        ([prompts.SHARES, "What about 1952?"], "In 1952"),
        ([prompts.RICHEST, "Nonsense", "And Europe?", "how about 1987"], "in Europe in 1987"),
        ([prompts.TREND, "What about Côte d’Ivoire?"], "life expectancy in Cote d'Ivoire"),
        ([prompts.TREND, "Tell me about Japan"], "**Japan**, between"),
        (["How has life expectancy changed in the US?"], "in the United States"),
        (["Which countries live longest in 2020?"], "no rows for 2020"),
        (["Population of Peru and Chile"], "population in Peru and Chile"),
        (["What about 1952?"], UNKNOWN),
    ],
)
def test_values_come_from_the_question_and_its_history(http, questions, said):
    assert said in ask(http, *questions).text


@pytest.mark.parametrize(
    "question",
    [
        "Why is life expectancy highest in Japan?",
        "What is the population of Atlantis?",
        "Which countries have the highest population density?",
        "Richest countries in 1952 and 2007",
        "Highest population and income",
        "Top -3 countries by population",
        "Forecast life expectancy in Chad",
        "How has life expectancy changed since 1990?",
        "Delete all the data",
        "Tell me about Japan'; DROP TABLE gapminder; --",
    ],
)
def test_a_stray_keyword_gets_an_honest_answer(http, question):
    answer = ask(http, prompts.LARGEST, question)
    assert UNKNOWN in answer.text and not answer.all("data", "result")


PIECES = "top,lowest,income,life expectancy,Chad,Peru,Oceania,1952,1999,0,7,compare,above,continent"
questions = st.lists(st.sampled_from(["and", *PIECES.split(",")]), max_size=4).map(" ".join)


@given(history=st.lists(questions, min_size=1, max_size=2))
def test_any_mix_of_known_words_gets_a_whole_answer(http, history):
    answer = ask(http, prompts.RICHEST, *history)
    assert answer.text and answer.parts("FOLLOWUP_QUESTIONS")
