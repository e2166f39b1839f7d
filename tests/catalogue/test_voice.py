from tests.support.waiting import until
from tests.voice.conftest import switchboard
from tests.voice.test_screen import on_call

__all__ = ["on_call", "switchboard"]


async def test_a_voice_call_is_kept_out_of_the_apps_logs_too(on_call):
    async with on_call(profile="app_logs = false") as (screen, line):
        await screen.say("Hello")
        await until(lambda: line.inputs)
        assert line.inputs == [{"text": "Hello", "recordingControl": "RECORDING_DISABLED"}]
