"""The first screen of a new session: who the agent is, and what to ask it."""

from collections.abc import Sequence
from datetime import datetime

from models.description import MAX_STARTERS, AgentDescription, some_names
from models.entries import Entry, Reply
from models.events import Card, Cards, Choice, Choices
from tui.conversation.audience import FullView
from tui.core.session import Session
from tui.render.lines import shorten

_INVITATION = "Ask anything, or begin with a suggestion."
_LONGEST_DESCRIPTION = 300
_LONGEST_NAME = 40
_LONGEST_TITLE = 60


def introduction(session: Session, shown: FullView) -> list[Entry]:
    """Return the entries to show above the conversation, from what is known so far."""
    if not (session.opening.introduces and (agent := session.opening.agent)):
        return []
    described = shown.described(session.agent.description or AgentDescription())
    version = session.conversation.start.shown_version if shown.shows_details else ""
    about = "" if agent.demo else shorten(described.description.strip(), _LONGEST_DESCRIPTION)
    facts = (
        _listed("Tools", [tool.name for tool in described.tools]),
        _listed("Data", [source.name.rpartition(".")[2] for source in described.sources]),
    )
    text = "\n".join(filter(None, (about, *facts)))
    cards = [Card(shown.name(), version, text)] if text else []
    if shown.shows_details and (recent := session.agent.recent):
        listed = (
            f"{datetime.fromtimestamp(one.updated):%b %d}  {shorten(one.title, _LONGEST_TITLE)}"
            for one in recent
        )
        cards.append(Card("Recent sessions", "/sessions opens one", "\n".join(listed)))
    entries: list[Entry] = [Cards(tuple(cards))] if cards else []
    if agent.demo:
        return [*entries, Reply([agent.demo.introduction]), _choices(agent.demo.suggestions)]
    # The starters wait for the description, so that none changes under the user's finger.
    if session.profile.lines or session.agent.description or session.agent.error:
        starters = session.profile.lines or described.starters or session.capabilities.starters
        if starters and not about:
            entries.append(Reply([_INVITATION]))
        entries.append(_choices(starters[:MAX_STARTERS]))
    return entries


def _choices(questions: Sequence[str]) -> Choices:
    return Choices(tuple(Choice(question, question) for question in questions))


def _listed(title: str, names: list[str]) -> str:
    listed = some_names([shorten(name, _LONGEST_NAME) for name in names])
    return f"{title}: {listed}" if names else ""
