"""The chat tells each thing once, in the order in which it happened."""

import pytest

from models.entries import Reply
from tests.translation.reading import Reader, conversation_of
from tui.render.markdown import cited

CALL = {"id": "c1", "displayName": "locate"}
CHUNKS = {
    "Transfer": {"agentTransfer": {"displayName": "Billing"}},
    "ServerTool": {"toolCall": {"id": "s1", "displayName": "look_up"}},
    "ToolExchange": {"toolCall": CALL},
}


@pytest.mark.parametrize(
    "story",
    [
        ["Transfer", "ToolExchange"],
        ["ServerTool", "Transfer", "One moment.", "ToolExchange"],
        ["Passing you on.", "Transfer", "ServerTool", "ToolExchange"],
        ["Passing you on.", "Transfer", "Billing here.", "ServerTool", "You owe 5."],
        ["Transfer", "Billing here.", "You owe 5."],
        ["Passing you on.", "Transfer"],
    ],
)
def test_the_steps_of_a_trace_stand_where_they_happened(story):
    reader = Reader("ces", text_deltas=False)
    reader.send({"text": "Hi"})
    reader.outputs(*({"text": step} for step in story if step not in CHUNKS))
    messages = [
        {"role": "user", "chunks": [{"text": "Hi"}]},
        *({"role": "Root", "chunks": [CHUNKS.get(step, {"text": step})]} for step in story),
    ]
    calls = {"toolCalls": {"toolCalls": [CALL]}} if "ToolExchange" in story else {}
    reader.outputs(calls | {"diagnosticInfo": {"messages": messages}, "turnCompleted": True})
    entries = conversation_of(reader.log).turn.entries
    assert [e.text if isinstance(e, Reply) else type(e).__name__ for e in entries] == story


def test_the_streamed_words_of_two_sub_agents_stand_apart_with_their_citations():
    said = [("Root", "Passing you on."), ("Billing", "You owe "), ("Billing", "£5.")]
    messages = [{"role": role, "chunks": [{"text": text}]} for role, text in said]
    messages.insert(1, {"role": "Root", "chunks": [CHUNKS["Transfer"]]})
    inline = [{"endIndex": end, "citedChunkIndices": [0]} for end in (15, 22)]
    reader = Reader("ces", text_deltas=True)
    reader.send({"text": "Hi"})
    reader.outputs(
        *({"text": text} for _, text in said),
        {"citations": {"citedChunks": [{"title": "Fees"}], "inlineCitations": inline}},
        {"diagnosticInfo": {"messages": messages}, "turnCompleted": True},
    )
    first, transfer, second = conversation_of(reader.log).turn.entries
    story = cited(first), transfer.agent, cited(second), second.sources[0].title
    assert story == ("Passing you on.[1]", "Billing", "You owe[1] £5.", "Fees")


def test_a_source_is_listed_once_with_all_its_excerpts():
    def citing(end, *chunks):
        inline = [{"endIndex": end, "citedChunkIndices": [*range(len(chunks))]}]
        return {"citations": {"citedChunks": chunks, "inlineCitations": inline}}

    faq, terms = {"uri": "https://h/faq", "title": "FAQ"}, {"uri": "https://h/t", "title": "FAQ"}
    reader = Reader("ces")
    reader.outputs(
        {"text": "One. Two."},
        citing(4, faq | {"text": "a"}, faq | {"text": "b"}, faq | {"text": "a"}),
        citing(9, terms, faq | {"title": "Refunds", "text": "c", "requiresAttribution": True}),
    )
    (reply,) = conversation_of(reader.log).turn.entries
    assert cited(reply) == "One.[1] Two.[1][2]"
    assert [(s.url, s.excerpt, s.required) for s in reply.sources] == [
        ("https://h/faq", "a\n\nb\n\nRefunds\n\nc", True),
        ("https://h/t", "", False),
    ]
