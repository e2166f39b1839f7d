"""The `:chat` method: which answer each question gets, and at what pace."""

from collections.abc import Callable, Iterator

from tui.demo.analytics import charts, prompts, tables
from tui.demo.analytics.agent import STAGING_YEAR
from tui.demo.analytics.forecast import forecast
from tui.demo.analytics.messages import Answer, follow_ups, say
from tui.demo.analytics.question import Question
from tui.demo.protocol import Paced, RefusalError, Request, now, parse
from tui.demo.wording import Phrase

# In seconds, at a lifelike pace.
_THOUGHT = 0.4
_STEP = 0.05

_MENU = f"""I follow a script, but you can change the country, continent, year, measure or count.

| Ask | And see |
|---|---|
| {prompts.RICHEST} | A bar chart |
| {prompts.COMPARE} | Lines |
| {prompts.SCATTER} | A scatter plot |
| {prompts.SHARES} | A pie |
| {prompts.FORECAST} | An analysis in Python |
| {prompts.EVERYTHING} | A large table |"""


class _UserMessage(Request):
    text: str = ""


class _Message(Request):
    user_message: _UserMessage | None = None


class _AgentContext(Request):
    context_version: str = ""


class _Reference(Request):
    data_agent_context: _AgentContext | None = None


class _Chat(_Reference):
    messages: list[_Message] = []
    conversation_reference: _Reference | None = None

    @property
    def is_staging(self) -> bool:
        context = (self.conversation_reference or self).data_agent_context
        return bool(context and context.context_version == "STAGING")


def chat(body: bytes) -> Iterator[Paced]:
    request = parse(body, _Chat)
    messages = request.messages
    if not messages or not messages[-1].user_message:
        raise RefusalError("The last message must be the user's.")
    understood = Question([])
    for text in (message.user_message.text for message in messages if message.user_message):
        alone = Question.read(text)
        question = next(filter(_topic, (alone.after(understood), alone)), None)
        understood = question or understood
    if request.is_staging:
        understood.usual_year = STAGING_YEAR
    topic = question and _topic(question)
    return _paced(topic(understood) if topic else _unknown())


def _topic(question: Question) -> Callable[[Question], Answer] | None:
    words = question.words
    return next((topic for phrase, topic in _TOPICS if phrase.matches(words)), None)


def _paced(answer: Answer) -> Iterator[Paced]:
    pause = _STEP
    for message in answer:
        yield Paced(pause, {"timestamp": now(), "systemMessage": message})
        pause = _THOUGHT if message.get("text", {}).get("textType") == "THOUGHT" else _STEP


def _examples(_: Question) -> Answer:
    return [
        say(_MENU),
        {"exampleQueries": {"exampleQueries": [charts.SHARES_EXAMPLE]}},
        follow_ups(prompts.RICHEST, prompts.FORECAST, prompts.SCHEMA),
    ]


def _unknown() -> Answer:
    return [
        say("I'm only a scripted demo, and that isn't in my script. I'd rather not guess."),
        follow_ups(prompts.LARGEST, prompts.SCATTER, prompts.EXAMPLES),
    ]


_METRIC = "LIFE|WEALTH|PEOPLE"
_CHANGED = "change|changed|trend|trends|grown|time|compare"
_TRENDS = "how over years each plot chart line vs versus"
_TOPICS: list[tuple[Phrase, Callable[[Question], Answer]]] = [
    (
        Phrase(f"{_METRIC} HIGH|LOW", "countries country people where world COUNT YEAR CONTINENT"),
        charts.ranking,
    ),
    (Phrase("COUNTRY", "how changed"), tables.profile),
    (Phrase("COUNTRY", "LIFE WEALTH PEOPLE YEAR"), tables.figure),
    (Phrase(f"{_METRIC} {_CHANGED}|COUNTRIES COUNTRY", _TRENDS), charts.trend),
    (
        Phrase(f"{_METRIC} {_CHANGED}", f"{_TRENDS} continent continents CONTINENT CONTINENTS"),
        charts.trend,
    ),
    (
        Phrase("LIFE WEALTH", "METRICS YEAR countries people how relate related vs versus scatter"),
        charts.scatter,
    ),
    (Phrase("where people live", "world YEAR"), charts.shares),
    (Phrase("PEOPLE continent|continents", "share each world pie chart HIGH YEAR"), charts.shares),
    (Phrase("LIFE|WEALTH continent|continents", _TRENDS), charts.trend),
    (Phrase("LIFE above|over|> COUNT|NUMBER", "countries country years YEAR"), tables.above),
    (Phrase("LIFE fall|fell|fallen|drop|dropped", "where countries most"), tables.falls),
    (Phrase("LIFE forecast|predict|project", "world global"), forecast),
    (Phrase("gdp continent|continents", "as looker query total YEAR"), tables.looker),
    (Phrase("all|whole|every data|rows|row|table|dataset"), tables.everything),
    (Phrase("everything"), tables.everything),
    (Phrase("schema|columns|fields|tables|data", "describe available"), tables.schema),
    (Phrase("ask|help|examples|example|hello|hi|hey", "else questions queries"), _examples),
    (Phrase("what can do"), _examples),
]
