"""Finds what a reply with no result would keep if it were worded anew."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import filterfalse, islice

from models.values import JsonObject
from tui.checks.behaviour import Behaviour, scalars
from tui.checks.figures import Figure, as_figure
from tui.checks.headline import MOST_FIGURES, mentions_in
from tui.checks.varying import LONGEST_PHRASE
from tui.checks.words import Searchable, fold

MOST_FACTS = 3
MOST_KEY_WORDS = 6
MOST_VALUES_SEARCHED = 500
LONGEST_FACT = 80  # characters
LONGEST_PLAIN_REPLY = 400  # characters; in a longer one, most names are there by the way

# Chinese and Japanese have no spaces, so two ideographs or a run of katakana stand for a word.
_WORD = re.compile(r"[\u3400-\u9fff]{2}|[\u30a1-\u30fc]{3,}|[^\W\d_\u3040-\u9fff]{3,}")
_COMMON = frozenset(
    _WORD.findall(
        "about after again all also and any anything are assist because been before but can could "
        "did does each else fine for from get glad good great had happy has have hello help her "
        "here him his how http https into its just know let like many may more most much need not "
        "now one only other our out over please she should some something sorry such sure than "
        "thank thanks that the their them then there these they this those today too usually very "
        "was welcome were what when where which while who why will with would www yes you your"
    )
)
_HAS_DONE = r"(?:has|have)(?= (?:now |not )?\w*(?:ed|paid|sent)\b)"  # "has leaves" is no state
_VERB = rf"\b(?:is|are|was|were|been|{_HAS_DONE}) (?:now )?"
_STATE = re.compile(rf"{_VERB}((?:not )?[a-z]{{3,}})(?=[.,!]|$)")
_STATE_IN_A_CLAUSE = re.compile(rf"{_VERB}((?:in )?[a-z]{{3,}})(?=[.,!]|$| (?:for|on|to|at|in)\b)")
_TIMES_DATES_AND_CODES = (
    r"\d\d?:[0-5]\d(?: ?[ap]m)?",
    r"\d\d? ?[ap]m",
    r"\d{4}-\d\d-\d\d",
    r"[A-Z]{1,5}-?\d+",
)
_TIME_DATE_OR_CODE = re.compile(rf"\b(?:{'|'.join(_TIMES_DATES_AND_CODES)})(?![\w:-])")
PROPER_NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]{2,}\b")
_GREETING = re.compile(r"(?i)\b(hello|hi|hey|welcome|thanks? (you )?for|good(bye| \w+))\b")
_YES_OR_NO = re.compile(r"(?:Yes|No|OK)(?=[.!]?$)", re.IGNORECASE)
_DAY = "(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day"
_MONTH = "January|February|March|April|June|July|August|September|October|November|December"
_DAY_OR_MONTH = re.compile(rf"\b(?:{_DAY}|{_MONTH})\b")
_DETAILS = [
    re.compile(rf"(?<![\w:])(?:{kind})(?![\w:-])")
    for kind in (*_TIMES_DATES_AND_CODES, _DAY, _MONTH)
]
_REFUSALS = "sorry", "no information", "unable to", "don't know"


def key_words_of(behaviour: Behaviour, has_conduct: bool) -> JsonObject:
    """Return proposals for a reply's words, by the keys of `expect`.

    Key words are a guess, so they are proposed only for a turn with nothing else to check.
    """
    facts, figures = facts_of(behaviour), plain_figures_of(behaviour)
    if not has_conduct:
        facts += _new_in_short_reply(behaviour, _TIME_DATE_OR_CODE)
    if not (facts or figures or has_conduct):
        facts = _stated(behaviour)
    proposed: JsonObject = {"contains": facts, "numbers": figures}
    proposed["lacks"] = denials_of(behaviour, facts)
    if not (facts or figures or has_conduct):
        proposed["contains_any"] = _key_words(behaviour)
    if behaviour.text and not (figures or has_conduct):
        proposed["lacks"] += (each for each in _REFUSALS if not behaviour.words.holds(each))
    return {key: value for key, value in proposed.items() if value}


def denials_of(behaviour: Behaviour, facts: list[str]) -> list[str]:
    """Return the phrases with which another reply would say the opposite."""
    phrases = list(dict.fromkeys(_negations(behaviour, facts)))
    if opening := re.match(r"(Yes|No)[,.!]", behaviour.seen_text):
        phrases.append("no," if opening[1] == "Yes" else "yes")
    return [phrase for phrase in phrases if not behaviour.words.holds(phrase)]


def replaced_details(
    left: str, right: str, patterns: Iterable[re.Pattern[str]] = _DETAILS
) -> Iterator[tuple[str, str]]:
    """Yield a time, date, day or code of one text, with the one that the other gives instead."""
    for pattern in patterns:
        found = pattern.findall(left), pattern.findall(right)
        if all(found) and found[0] != found[1]:
            old = filterfalse(Searchable(right).holds, found[0])
            new = filterfalse(Searchable(left).holds, found[1])
            yield from zip(old, new, strict=False)


def facts_of(behaviour: Behaviour) -> list[str]:
    """Return the values from its tools that a reply repeats, less those of the question."""
    results = [call.result for call in behaviour.calls]
    values = dict.fromkeys(islice(scalars(results), MOST_VALUES_SEARCHED))
    asked = Searchable(behaviour.question)
    facts = (v for v in values if _is_fact(v) and behaviour.words.holds(v) and not asked.holds(v))
    return list(islice(facts, MOST_FACTS))


def plain_figures_of(behaviour: Behaviour) -> list[Figure]:
    """Return a reply's bold figures, or all of them if they are few. Cards are left out."""
    mentions = [mention for mention in mentions_in(behaviour) if not mention.is_spelled]
    bold = [mention for mention in mentions if mention.is_bold]
    figures = dict.fromkeys(mention.figure for mention in bold or mentions)
    if len(figures) > MOST_FIGURES:
        return []
    known = [as_figure(fact) for fact in facts_of(behaviour)]
    return [figure for figure in figures if figure._replace(currency="") not in known]


def is_name(text: str) -> bool:
    """Return whether a text is fit to be written into a scenario as a name."""
    return text.isprintable() and bool(text.strip())


def _is_fact(value: str) -> bool:
    short = len(value) <= LONGEST_FACT and len(value.split()) <= LONGEST_PHRASE
    return short and len(fold(value)) > 1 and is_name(value) and fold(value) not in _COMMON


def _stated(behaviour: Behaviour) -> list[str]:
    """Return the states, days and names in a short reply, as in "is paid" or "on Monday"."""
    text = behaviour.seen_text
    if len(text) > LONGEST_PLAIN_REPLY:
        return []
    if verdict := _YES_OR_NO.match(text):
        return [verdict[0].lower()]
    names = [] if _GREETING.search(text) else _new_in_short_reply(behaviour, PROPER_NAME)
    found = dict.fromkeys([*_STATE.findall(text), *_DAY_OR_MONTH.findall(text), *names])
    return [each for each in found if each not in _COMMON][:MOST_FACTS]


def _new_in_short_reply(behaviour: Behaviour, pattern: re.Pattern[str]) -> list[str]:
    """Return a pattern's matches that are not in the question, if the reply has only a few."""
    if len(behaviour.seen_text) > LONGEST_PLAIN_REPLY:
        return []
    asked, matches = Searchable(behaviour.question), pattern.findall(behaviour.seen_text)
    found = [m for m in dict.fromkeys(matches) if behaviour.words.holds(m) and not asked.holds(m)]
    return found if len(found) <= MOST_FACTS else []


def _negations(behaviour: Behaviour, facts: list[str]) -> Iterator[str]:
    """Yield the phrases that would deny a fact or a state, such as "not been paid"."""
    states = [fact for fact in facts if fact.isalpha() and fact.islower()]
    if len(behaviour.seen_text) <= LONGEST_PLAIN_REPLY:
        found = _STATE_IN_A_CLAUSE.findall(behaviour.seen_text)
        states += [state for state in found if state not in _COMMON][:MOST_FACTS]
    for state in states:
        yield f"not {state}"
        if state.startswith("in "):
            yield state.replace("in", "out of", 1)
        elif state.endswith(("ed", "paid", "sent")):
            yield from (f"not be {state}", f"not been {state}")


def _key_words(behaviour: Behaviour) -> list[str]:
    """Return the reply's longest and most repeated words, less common ones and the question's."""
    words = Counter(_WORD.findall(re.sub(r"\b\w+n't", "", fold(behaviour.seen_text))))
    own = [word for word in islice(words, MOST_VALUES_SEARCHED) if word not in _COMMON]
    asked = set(_WORD.findall(fold(behaviour.question)))
    chosen = [word for word in own if word not in asked] or own
    chosen.sort(key=lambda word: -words[word] * len(word))
    return list(islice(filter(behaviour.words.holds, chosen), MOST_KEY_WORDS))
