"""Runs scenarios against a target. Results go to stdout, and progress to stderr."""

import asyncio
import math
import sys
import time
from collections.abc import Sequence
from contextlib import aclosing
from pathlib import Path
from textwrap import indent

import click

from models.errors import CallboardError, InputError
from tui.checks.running import Fault, check_turn
from tui.checks.scenario.reading import Plan, read_plan
from tui.cli.check.report import Run, summary, turn_label
from tui.core.session import Session
from tui.core.turns import taking_turns
from tui.core.workspace import Workspace
from tui.render.lines import one_line
from tui.render.wording import count, elapsed
from tui.typed_toml import key_error
from tui.voice.call import GAP_SECONDS
from tui.voice.codecs import read_wav

COUNTDOWN_STEP_IN_LOGS = 15  # seconds


class Checker:
    def __init__(self, workspace: Workspace, target: str) -> None:
        self._workspace = workspace
        self._agent = workspace.find_agent(target).adjusted()
        self._speech_seconds: dict[Path | None, float] = {None: 0}

    async def run_all(self, paths: Sequence[Path], allowed: Sequence[Path]) -> list[Run]:
        runs = []
        for plan in await self._read_all(paths, allowed):
            runs.append(run := await self._run(plan))
            _print_result(run)
        click.echo(summary(runs))
        return runs

    async def _read_all(self, paths: Sequence[Path], allowed: Sequence[Path]) -> list[Plan]:
        """Nothing is sent unless all of it can be."""
        plans, problems = [], []
        async with aclosing(self._workspace.new_session(self._agent)) as unused:
            for path in paths:
                try:
                    plans.append(plan := read_plan(path, allowed))
                    self._try_inputs(plan, unused)
                except InputError as error:
                    problems.append(str(error))
        if problems:
            raise InputError("\n".join(problems))
        return plans

    def _try_inputs(self, plan: Plan, session: Session) -> None:
        for index, turn in enumerate(plan.turns):
            key = "wav"
            try:
                if turn.wav:
                    self._measure(turn.wav, session)
                for name, item in turn.inputs:
                    key = name
                    session.validate(item)
            except InputError as error:
                raise key_error(plan.path, ("turn", index, key), str(error)) from error

    def _measure(self, wav: Path, session: Session) -> None:
        start = session.conversation.start
        if not session.capabilities.voice:
            raise InputError("Calls need a CES agent.")
        if wav not in self._speech_seconds:
            samples = read_wav(wav, start.input_audio)
            self._speech_seconds[wav] = len(samples) / start.input_audio.bytes_per_second

    async def _run(self, plan: Plan) -> Run:
        click.echo(f"Checking {one_line(plan.title)}", err=True)
        session = self._workspace.new_session(self._agent)
        session.wait_out_quota()
        began = time.monotonic()
        countdown = asyncio.create_task(_count_down_to_resends(session))
        verdict = "stopped"
        try:
            taken, fault = await self._take_turns(plan, session)
            verdict = "failed" if fault else "passed"
        finally:
            countdown.cancel()
            session_id = self._give_title(session, f"Check {verdict}: {plan.title}")
        return Run(plan, fault, taken, time.monotonic() - began, session_id)

    async def _take_turns(self, plan: Plan, session: Session) -> tuple[int, Fault | None]:
        """Stops at a fault: later turns would act on a conversation that has gone astray."""
        voice = any(turn.wav for turn in plan.turns)
        async with taking_turns(session, voice) as taker:
            for number, turn in enumerate(plan.turns, 1):
                click.echo(f"  {turn_label(plan, number)}", err=True)
                allowance = self._speech_seconds[turn.wav] + (GAP_SECONDS if voice else 0)
                if fault := await check_turn(session, taker.take, turn, allowance):
                    return number, fault
        return len(plan.turns), None

    def _give_title(self, session: Session, title: str) -> str:
        """Returns the session's id, if it was stored."""
        archive, store_error = session.log.archive, session.log.store_error
        if archive and not store_error:
            try:
                self._workspace.store.rename(archive.id, title)
                return archive.id
            except CallboardError as error:
                store_error = str(error)
        if store_error:
            click.echo(f"{one_line(store_error)} This run may not be saved.", err=True)
        return ""


async def _count_down_to_resends(session: Session) -> None:
    changed = asyncio.Event()
    session.subscribe(lambda _: changed.set())
    on_terminal = sys.stderr.isatty()
    while await changed.wait():
        changed.clear()
        while (resend_at := session.resend_at) and (left := resend_at - time.time()) > 0:
            line = f"  Over quota. Sending again in {math.ceil(left)} s."
            click.echo(f"{line} \r" if on_terminal else line, nl=not on_terminal, err=True)
            await asyncio.sleep(min(left, 1 if on_terminal else COUNTDOWN_STEP_IN_LOGS))
            if on_terminal:
                click.echo(" " * len(line) + "\r", nl=False, err=True)


def _print_result(run: Run) -> None:
    plan = run.plan
    verdict = "PASS" if not run.fault else "ERROR" if run.fault.kind == "error" else "FAIL"
    facts = f"{plan.path}, {count(len(plan.turns), 'turn')}, {elapsed(run.seconds)}"
    click.echo(f"{verdict}  {one_line(f'{plan.title} ({facts})')}")
    if details := "\n".join(filter(None, [run.details, run.replay])):
        click.echo(indent(details, "  "))
