import pytest

from tests.support.screen import open_screen


@pytest.mark.parametrize(("status", "words"), [(0, "Copied the"), (1, "Sent the")])
async def test_a_copy_takes_both_routes_and_claims_only_what_it_saw(
    tmp_path, monkeypatch, status, words
):
    program = tmp_path / "wl-copy"
    program.write_text(f'#!/bin/sh\n/bin/cat > "$0.got"\nexit {status}', encoding="utf-8")
    program.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("WAYLAND_DISPLAY", "none")
    async with open_screen() as screen:
        screen.app.copy_to_clipboard("語 \ud800")
        await screen.sees(words)
        assert screen.app.clipboard == program.with_suffix(".got").read_text("utf-8") == "語 ?"
