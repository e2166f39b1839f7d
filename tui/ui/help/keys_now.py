"""Chooses the keys that the help screen opens on."""

from tui.ui.session.urgent_keys import urgent_keys
from tui.ui.session.view import SessionView

MOST_KEYS = 10
_MOVING_KEYS = ("up", "down", "left", "right", "pageup", "pagedown", "home", "end", *"hjklgG")


def keys_now(view: SessionView, tabs: int) -> list[str]:
    """Return the ids of the ten keys that matter most in the session's present state."""
    capabilities = view.session.capabilities
    live = view.session.service is not None
    typing = view.around.prompt.has_focus
    focused = [
        active
        for key, active in view.screen.active_bindings.items()
        if active.enabled and active.node not in (view.screen, view.app)
        if key not in _MOVING_KEYS
    ]
    # The keys on the status line come first, and then a pane's own before those of its fields.
    focused.sort(key=lambda active: (not active.binding.show, len(active.node.ancestors)))
    usual = [
        (typing, "prompt.send"),
        (typing, "prompt.new_line"),
        (live and view.choices, "choice_1"),
        (not typing, "stop"),
        (typing, "page_down"),
        (True, "data" if capabilities.data_results else "tools"),
        ("trace" in view.side.offered, "trace"),
        (live and capabilities.voice, "call"),
        (True, "new"),
        (True, "sessions"),
        (True, "find"),
        (typing, "prompt.earlier"),
    ]
    ids = [id for id, _ in urgent_keys(view, tabs)]
    if not typing:
        ids += list(dict.fromkeys(one.binding.id for one in focused if one.binding.id))[:7]
    ids += [id for applies, id in usual if applies]
    return [*list(dict.fromkeys(ids))[: MOST_KEYS - 1], "interrupt"]
