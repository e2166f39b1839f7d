"""Alt with a letter or a digit is a key as soon as it arrives, with no wait for more."""

import pytest
from textual._xterm_parser import XTermParser

from tui.ui.terminal import alt_keys


@pytest.mark.parametrize(
    ("typed", "key"), [("n", "alt+n"), ("w", "alt+w"), ("1", "alt+1"), ("b", "ctrl+left")]
)
def test_the_key_comes_at_once(typed, key):
    with alt_keys():
        assert [event.key for event in XTermParser().feed(f"\x1b{typed}")] == [key]
