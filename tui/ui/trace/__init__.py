"""The Trace pane."""

from tui.ui.trace.pane import TracePane

__all__ = ["TracePane"]
