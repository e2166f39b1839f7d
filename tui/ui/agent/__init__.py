"""The Agent pane."""

from tui.ui.agent.pane import AgentPane

__all__ = ["AgentPane"]
