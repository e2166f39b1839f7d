"""What a front end needs to know about the demo agents. Light enough for the launch."""

from models.values import Value


class DemoAgent(Value, frozen=True):
    target: str  # its resource name
    title: str
    introduction: str  # Markdown, for the empty screen
    suggestions: tuple[str, ...]
    lines: tuple[str, ...]  # prepared for a presentation
    speaks: bool = False


AGENTS = {
    "support": DemoAgent(
        target="projects/demo/locations/us/apps/garden-support",
        title="Garden support",
        introduction=(
            "This is the help desk of a made-up garden shop. It is **scripted**, and runs on "
            "your machine with no account or network. When it calls a tool, you play the back end."
        ),
        suggestions=(
            "Where is order 1042?",
            "Show me some plants",
            "Why are my tomato leaves yellow?",
            "What can you do?",
        ),
        lines=(
            "Hello",
            "Where is order 1042?",
            "Show me some plants",
            "Buy the lavender",
            "Why are my tomato leaves yellow?",
            "Show me a sunflower",
            "Goodbye",
        ),
        speaks=True,
    ),
    "analytics": DemoAgent(
        target="projects/demo/locations/global/dataAgents/world-development",
        title="World development",
        introduction=(
            "Ask about health, wealth and population in 142 countries, from 1952 to 2007. "
            "This agent is **scripted**, but its SQL really runs, on your machine, "
            "over data from Gapminder."
        ),
        suggestions=(
            "Which countries have the most people?",
            "How has life expectancy changed?",
            "Do richer countries live longer?",
            "What can I ask?",
        ),
        lines=(
            "What data do you have?",
            "Which countries have the most people?",
            "How has life expectancy changed?",
            "Do richer countries live longer?",
            "Show population by continent",
            "What about 1952?",
            "Forecast life expectancy",
        ),
    ),
    "support-candidate": DemoAgent(
        target="projects/demo/locations/us/apps/garden-support/deployments/candidate",
        title="Garden support candidate",
        introduction=(
            "This is a second deployment of the **scripted** garden shop. It words things "
            "differently, and has faults on purpose, for `check` and `compare` to find."
        ),
        suggestions=("Refund order 1042", "Buy the lavender", "Talk to a person"),
        lines=("Hello", "Refund order 1042", "Buy the lavender", "Talk to a person"),
        speaks=True,
    ),
}
