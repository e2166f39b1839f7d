"""The main screen's keys. Most of them run a command."""

from collections.abc import Iterable, Iterator
from typing import Any

from textual.app import App
from textual.binding import Binding, BindingType
from textual.keys import key_to_character

from tui.render.lines import MUTED, PLAIN, Line, TextStyle, line_width, one_line, spread

_NAMES = {
    "escape": "esc",
    "pageup": "pgup",
    "pagedown": "pgdn",
    "slash": "/",
    "plus": "+",
    "minus": "-",
}


def _command(keys: str, name: str, description: str) -> Binding:
    return Binding(keys, f"command({name!r})", description, show=False, priority=True, id=name)


def _action(keys: str, action: str, description: str, id: str, priority: bool = False) -> Binding:
    return Binding(keys, action, description, show=False, priority=priority, id=id)


SCREEN_KEYS = [
    _command("f1", "help", "Help"),
    _command("f2", "tools", "Show or hide the Tools pane"),
    _command("f3", "data", "Show or hide the Data pane"),
    _command("f4", "trace", "Show or hide the Trace pane"),
    _command("alt+a,f12", "agent", "Show or hide the Agent pane"),
    _command("f9", "fill", "Fill the screen with the pane"),
    _command("f5", "call", "Start or end a voice call"),
    _command("f6", "microphone", "Open or close the microphone"),
    _command("f7", "mute", "Mute"),
    _command("f8", "pause", "Pause the sound"),
    _action("ctrl+up", "command('volume', '+10')", "Louder", "louder"),
    _action("ctrl+down", "command('volume', '-10')", "Softer", "softer"),
    _command("ctrl+n", "new", "New session"),
    _action("alt+n,ctrl+pagedown", "command('tab', 'next')", "Next tab", "next_tab", True),
    _action(
        "alt+p,ctrl+pageup", "command('tab', 'previous')", "Previous tab", "previous_tab", True
    ),
    _command("alt+t", "open", "New session in a new tab"),
    _command("alt+w", "leave", "Close this tab"),
    _command("ctrl+o", "sessions", "Find a stored session"),
    _command("ctrl+f", "find", "Search the chat"),
    _command("ctrl+r", "retry", "Send a failed turn again"),
    _command("ctrl+l", "next", "Put the next prepared line in the prompt"),
    _command("ctrl+t", "rehearsal", "Go on with the rehearsal's replay"),
    _action("ctrl+g", "command('editor')", "Write the message in $EDITOR", "editor"),
    _command("ctrl+s", "answer", "Send the tool answers"),
    _action("escape", "escape", "Stop the sound, then the turn; or go to the prompt", "stop"),
    _action("tab", "complete", "Complete a command, or move the focus", "focus"),
    _action("pageup", "page(-1)", "Scroll the chat up", "page_up", priority=True),
    _action("pagedown", "page(1)", "Scroll the chat down", "page_down", priority=True),
    _command("ctrl+end", "latest", "Jump to the latest message"),
    _action("ctrl+c", "copy_or_quit", "Copy the selection, or else quit", "interrupt", True),
    _action(
        "alt+1", "choose(1)", "Send choice 1 to 9; or type its number and tab", "choice_1", True
    ),
    *(
        _action(f"alt+{n}", f"choose({n})", f"Choice {n}", f"choice_{n}", True)
        for n in range(2, 10)
    ),
]


def key_of(app: App[Any], id: str, bindings: Iterable[BindingType] = SCREEN_KEYS) -> str:
    """Return the first key of one of these bindings, as the user has remapped it."""
    default = next((one.key for one in bindings if isinstance(one, Binding) and one.id == id), "")
    keymap: dict[str, str] = getattr(app, "keymap", {})
    return keymap.get(id, default).split(",")[0].strip()


def textual_keys(written: str) -> str:
    """Turn keys as people write them, such as `Ctrl+PgUp, esc`, into Textual's names."""
    return ",".join(_textual_key(key.strip()) for key in written.split(","))


def _textual_key(key: str) -> str:
    if len(key) == 1:  # a letter's case tells two keys apart
        return key
    *modifiers, name = key.lower().split("+")
    full_names = {short: full for full, short in _NAMES.items()}
    return "+".join([*modifiers, full_names.get(name, name)])


def key_name(key: str) -> str:
    *modifiers, name = key.split("+")
    character = "" if name == "space" else key_to_character(name) or ""
    shown = character if character.isprintable() and character else _NAMES.get(name, name)
    return "+".join([*modifiers, shown])


def hint(key: str, label: str) -> Line:
    """Draw a key and what it does. A click on it presses the key."""
    action = f"app.simulate_key({key!r})"
    name, muted = one_line(key_name(key)), MUTED._replace(action=action)
    return [("   ", PLAIN), (name, TextStyle(action=action)), (f" {label}", muted)]


def with_hints(left: Line, hints: Iterable[Line], width: int) -> Line:
    """Return a status line that ends with the first hint, and those of the others that fit."""
    right: Line = []
    for line in hints:
        if line_width(left + right + line) <= width - 2 or not right:
            right += line
    return spread(left, right, width)


def focus_hints(app: App[Any]) -> Iterator[Line]:
    seen = set()
    for key, active in app.screen.active_bindings.items():
        binding = active.binding
        if binding.show and active.enabled and binding.id and binding.id not in seen:
            seen.add(binding.id)
            yield hint(key, binding.description.lower())
