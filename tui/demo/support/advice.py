"""Gardening advice: a transfer with citations, a long answer and a picture."""

from base64 import b64encode
from urllib.parse import urlencode

from models.values import JsonObject
from tui.demo.support import actions
from tui.demo.support.spoken import Spoken
from tui.demo.support.steps import (
    OutputStep,
    RememberStep,
    SayStep,
    ScriptedReply,
    ServerToolStep,
    TransferStep,
    offer,
)
from tui.demo.wording import byte_span

_WATERING = "Water deeply, and only when the top 3 cm of soil is dry."
_FEEDING = "Big varieties such as Cœur de Bœuf and 桃太郎 (Momotarō) need feeding every week."
_GUIDES: list[JsonObject] = [
    {
        "title": "Watering without worry",
        "uri": "https://example.com/garden/watering",
        "text": _WATERING,
    },
    {
        "title": "Le potager d’été: tomates",
        "uri": "https://example.com/potager/tomates",
        "text": "Les grosses variétés réclament de l’engrais chaque semaine.",
        "requiresAttribution": True,
    },
]
_SEARCHES = ("tomato yellow lower leaves", "how often to feed tomatoes")

_PLAN = """

## One square metre, four crops

1. **Find the sun.** Six hours a day is enough.
2. **Feed the soil.** Spread 5 cm of compost, and let the worms do the digging.
3. **Sow a little, often.** Nobody needs forty radishes on the same Tuesday.

| Crop | Sow in | Spacing (cm) | Weeks to harvest |
|---|---|--:|--:|
| Radish | Early spring | 5 | 4 |
| Lettuce | Spring | 25 | 8 |
| Carrot | Spring | 8 | 11 |
| Bush bean | After the last frost | 15 | 9 |

### How many will fit?

Give each crop a square of `50` cm a side:

```python
spacing = {"radish": 5, "lettuce": 25, "carrot": 8, "bush bean": 15}

for crop, gap in spacing.items():
    print(f"{crop}: {(50 // gap) ** 2} plants")
```

### Every week

- Water in the morning
  - twice in a heatwave
  - *not at all* after rain
- Pull weeds while they are small

> Sow one for yourself and one for the slugs."""


def guides() -> list[JsonObject]:
    return [{"title": guide["title"], "uri": guide["uri"]} for guide in _GUIDES]


def diagnose() -> ScriptedReply:
    answer = SayStep(Spoken.DIAGNOSIS, f" {_WATERING} {_FEEDING}")
    anchors = [
        _anchor(answer.text, claim, index) for index, claim in enumerate((_WATERING, _FEEDING))
    ]
    searches = [
        {"query": query, "uri": "https://www.google.com/search?" + urlencode({"q": query})}
        for query in _SEARCHES
    ]
    return [
        TransferStep("Plant doctor"),
        ServerToolStep(
            "search_care_guides",
            "Leafing through the care guides",
            {"plant": "tomato", "symptom": "yellow leaves"},
            {"guides": guides()},
        ),
        RememberStep({"patient": "tomato", "diagnosis": "overwatered or underfed"}),
        answer,
        OutputStep({"citations": {"citedChunks": _GUIDES, "inlineCitations": anchors}}),
        OutputStep({"googleSearchSuggestions": {"webSearchQueries": searches}}),
        offer(actions.PLAN, actions.SUNFLOWER, actions.MENU),
    ]


def plan() -> ScriptedReply:
    return [SayStep(Spoken.PLAN, _PLAN), offer(actions.SUNFLOWER, actions.HOURS, actions.MENU)]


def sunflower() -> ScriptedReply:
    from tui.demo.support.sunflower import sunflower_png

    image = {
        "mimeType": "image/png",
        "data": b64encode(sunflower_png()).decode(),
        "altText": "A sunflower against a blue sky",
    }
    return [
        SayStep(Spoken.SUNFLOWER),
        OutputStep({"image": image}),
        offer(actions.PLANTS, actions.MENU, actions.GOODBYE),
    ]


def _anchor(text: str, claim: str, source: int) -> JsonObject:
    start, end = byte_span(text, claim)
    return {"startIndex": start, "endIndex": end, "citedChunkIndices": [source]}
