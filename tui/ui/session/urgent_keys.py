"""The keys that the status line and the help offer first."""

from tui.ui.session.view import SessionView


def urgent_keys(view: SessionView, tabs: int) -> list[tuple[str, str]]:
    """Return the id and a label of each key that the session's state calls for."""
    session = view.session
    conversation = session.conversation
    live = session.service is not None
    typing = view.around.prompt.has_focus
    failed = live and conversation.turn.state in ("failed", "stopped")
    lines = session.profile.lines
    offers = [
        (view.sound.playing or session.busy, "stop", "stop"),
        (session.can_retry, "retry", "retry"),
        (failed and view.around.on_stage, "rehearsal", "rehearsal"),
        (live and conversation.ended, "new", "new session"),
        (view.transcript.more_below and typing, "latest", "latest"),
        (view.waits_for_user and typing, "tools", "answer"),
        (view.around.on_stage and view.lines_used < len(lines), "next", "next line"),
        (session.voice_call and typing, "microphone", "microphone"),
        (tabs > 1 and typing, "next_tab", "next tab"),
    ]
    return [(id, label) for applies, id, label in offers if applies]
