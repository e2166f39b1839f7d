"""A question as the script sees it: its words, with the values that it names picked out."""

import re
from functools import cache
from typing import NamedTuple

from tui.demo.analytics.database import distinct
from tui.demo.wording import Phrase, words_of


class Metric(NamedTuple):
    column: str
    name: str
    title: str  # for an axis
    form: str
    over_countries: str  # SQL that combines several rows

    def show(self, value: float) -> str:
        return self.form.format(value)


LIFE = Metric(
    "life_expectancy",
    "life expectancy",
    "Life expectancy (years)",
    "{:.1f} years",
    "ROUND(SUM(life_expectancy * population) / SUM(population), 2)",
)
WEALTH = Metric(
    "gdp_per_capita",
    "GDP per capita",
    "GDP per capita ($)",
    "${:,.0f}",
    "ROUND(SUM(gdp_per_capita * population) / SUM(population), 2)",
)
PEOPLE = Metric("population", "population", "Population", "{:,.0f}", "SUM(population)")
_METRICS = {"LIFE": LIFE, "WEALTH": WEALTH, "PEOPLE": PEOPLE}

_SYNONYMS = {
    "LIFE": "life expectancy, lifespan, live longer, longer life, longer lives, health",
    "WEALTH": "gdp per capita, gdp per person, income, wealth, richer, rich",
    "PEOPLE": "population, populations, populous",
    "HIGH": "highest, top, largest, biggest",
    "LOW": "lowest, bottom, smallest",
    "LIFE HIGH": "live longest, live the longest, longest life expectancy",
    "LIFE LOW": "shortest life expectancy, shortest lives",
    "WEALTH HIGH": "richest, wealthiest",
    "WEALTH LOW": "poorest",
    "PEOPLE HIGH": "most people, most populous",
}
_OTHER_NAMES = {
    "United States": "usa, the us",
    "United Kingdom": "uk, britain",
    "Korea, Rep.": "south korea",
    "Korea, Dem. Rep.": "north korea",
    "Hong Kong, China": "hong kong",
    "Slovak Republic": "slovakia",
    "Yemen, Rep.": "yemen",
}
_NUMBER_WORDS = {"three": "3", "five": "5", "ten": "10", "twenty": "20"}
_LONGEST_TERM = 4  # words
_VALUES = "YEAR|COUNT|NUMBER|COUNTRY|CONTINENT|LIFE|WEALTH|PEOPLE|HIGH|LOW"
_FOLLOW_UP = Phrase(_VALUES, "how COUNTRIES")


class Token(NamedTuple):
    word: str  # in capitals, if it stands for a value
    kind: str = ""  # a follow-up replaces the tokens of the same kind
    value: str = ""


class Question:
    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens
        self.usual_year = distinct("year")[-1]  # for a question that names none

    @classmethod
    def read(cls, text: str) -> "Question":
        words = words_of(text)
        tokens = []
        while words:
            sizes = range(_LONGEST_TERM, 0, -1)
            size = next((size for size in sizes if tuple(words[:size]) in _terms()), 1)
            tokens += _terms().get(tuple(words[:size])) or [_token(words[0])]
            del words[:size]
        return cls(tokens)

    def after(self, earlier: "Question") -> "Question":
        """Read a follow-up such as "What about 1952?" as the earlier question, for that year."""
        opening = " ".join(token.word for token in self._tokens[:2])
        if not (re.match(r"and |(what|how) about", opening) and _FOLLOW_UP.matches(self.words)):
            return self
        values = [token for token in self._tokens if token.kind]
        kinds = {token.kind for token in values}
        return Question([token for token in earlier._tokens if token.kind not in kinds] + values)

    @property
    def words(self) -> set[str]:
        """The words, with the plural of each kind that is named twice, which few topics allow."""
        kinds = {token.kind for token in self._tokens if token.kind}
        plurals = {kind for kind in kinds if len(self.values(kind)) > 1}
        return {token.word for token in self._tokens} | plurals

    def values(self, kind: str) -> list[str]:
        return list(dict.fromkeys(token.value for token in self._tokens if token.kind == kind))

    def value(self, kind: str, default: str = "") -> str:
        return next(iter(self.values(kind)), default)

    @property
    def year(self) -> int:
        return int(self.value("YEARS", self.usual_year))

    @property
    def metric(self) -> Metric:
        return _METRICS[self.value("METRICS", "LIFE")]


def _token(word: str) -> Token:
    word = _NUMBER_WORDS.get(word, word)
    if re.fullmatch(r"[12][0-9]{3}", word):
        return Token("YEAR", "YEARS", word)
    if re.fullmatch(r"[1-9][0-9]{0,2}", word):
        return Token("COUNT", "NUMBERS", word)
    if re.fullmatch(r"[0-9]{1,3}\.[0-9]+|0", word):
        return Token("NUMBER", "NUMBERS", word)
    return Token(word)


@cache
def _terms() -> dict[tuple[str, ...], list[Token]]:
    terms: dict[str, list[Token]] = {}
    for meaning, synonyms in _SYNONYMS.items():
        tokens = [Token(w, "METRICS" if w in _METRICS else "ENDS", w) for w in meaning.split()]
        terms |= dict.fromkeys(synonyms.split(", "), tokens)
    for continent in distinct("continent"):
        terms[continent] = [Token("CONTINENT", "CONTINENTS", continent)]
    for country in distinct("country"):
        names = [country, *filter(None, _OTHER_NAMES.get(country, "").split(", "))]
        terms |= {name: [Token("COUNTRY", "COUNTRIES", country)] for name in names}
    return {tuple(words_of(term)): tokens for term, tokens in terms.items()}
