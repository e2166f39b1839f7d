"""Commands for calls and playback."""

from models.errors import InputError
from tui.files import user_path
from tui.ui.commands.sending import paths
from tui.ui.commands.table import command
from tui.ui.session.view import SessionView


@command("call", "Start or end a call", ces_only=True)
async def call(view: SessionView, _: str) -> None:
    view.voice.toggle_call()


@command("microphone", "Open or close the microphone", ces_only=True)
async def microphone(view: SessionView, _: str) -> None:
    view.voice.toggle_microphone()


@command("say PATH", "Speak a WAV file in place of the microphone", ces_only=True, options=paths)
async def say(view: SessionView, name: str) -> None:
    await view.voice.say(user_path(name))


@command("mute", "Mute the sound, or unmute it", ces_only=True)
async def mute(view: SessionView, _: str) -> None:
    view.voice.toggle_mute()


@command("pause", "Pause the sound, or let it go on", ces_only=True)
async def pause(view: SessionView, _: str) -> None:
    view.voice.toggle_pause()


@command("volume +N|-N", "Change the volume by so many per cent", ces_only=True)
async def volume(view: SessionView, step: str) -> None:
    if not (step[:1] in ("+", "-") and step[1:].isdecimal()):
        raise InputError("Give a step, such as +10 or -10.")
    view.voice.change_volume(int(step))
