"""Translates a data agent's answers, sources, thoughts and questions into events."""

from collections.abc import Iterator
from itertools import accumulate

from models import events as ev
from models.wire import analytics as wire
from tui.services.common.dialect import UNKNOWN

MAX_TITLE_LENGTH = 80  # a thought's only part is its body if it is longer

_BETWEEN_PARTS = "\n\n"
_EXECUTING = "Executing:"


def text_events(
    text: wire.TextMessage | None, citation: wire.Citation | None
) -> Iterator[ev.Event]:
    answer: list[str] = []
    if text and any(text.parts):
        match text.type_name:
            case "THOUGHT" | "PROGRESS":
                yield _thought(text.parts)
            case "FOLLOWUP_QUESTIONS":
                yield _choices(text.parts)
            case _:
                answer = text.parts
                yield ev.Text(_BETWEEN_PARTS.join(answer))
    if citation and citation.sources:
        sources = tuple(map(_source, citation.sources))
        yield ev.Citations(sources, tuple(_anchors(citation, answer)))
    if text and text.type_name not in wire.TEXT_TYPES:
        yield ev.Payload(UNKNOWN, text.as_given("text_type"))


def clarification_events(clarification: wire.ClarificationMessage) -> Iterator[ev.Event]:
    for question in clarification.questions:
        hint = " (You can name several.)" if question.takes_several else ""
        yield ev.Text(question.question + hint)
        if any(question.options):
            yield _choices(question.options)


def _thought(parts: list[str]) -> ev.Thought:
    title, *body = parts
    if len(title) > MAX_TITLE_LENGTH or "\n" in title.strip() or not title.strip():
        title, body = "Thinking", parts
    text = _BETWEEN_PARTS.join(filter(None, body))
    query = text.removeprefix(_EXECUTING).strip() if text.startswith(_EXECUTING) else ""
    return ev.Thought(title.strip(), text, query)


def _choices(options: list[str]) -> ev.Choices:
    return ev.Choices(tuple(ev.Choice(text, text) for text in map(str.strip, options) if text))


def _source(source: wire.CitationSource) -> ev.CitedSource:
    name = excerpt = ""
    if example := source.example_query:
        name, excerpt = example.natural_language_question, example.sql_query
    elif term := source.glossary_term:
        name, excerpt = term.display_name, term.description
    return ev.CitedSource(source.title or name or source.uri or source.id, source.uri, excerpt)


def _anchors(citation: wire.Citation, parts: list[str]) -> Iterator[ev.Anchor]:
    indices = {source.id: index for index, source in enumerate(citation.sources)}
    sizes = [len(part.encode(errors="replace")) for part in parts]
    starts = [0, *accumulate(size + len(_BETWEEN_PARTS) for size in sizes)]
    for anchor in citation.anchors:
        if (span := anchor.text_message_anchor) and 0 <= span.part_index < len(parts):
            end = min(max(span.end_offset_bytes, 0), sizes[span.part_index])
            if cited := tuple(indices[key] for key in span.source_ids if key in indices):
                yield ev.Anchor(starts[span.part_index] + end, cited)
