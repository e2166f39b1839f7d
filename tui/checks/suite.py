"""Runs a suite's cases against an agent, several at a time, and stores them as one run."""

import asyncio
import time
from bisect import insort
from collections import defaultdict
from collections.abc import Sequence
from contextlib import aclosing
from typing import Protocol

from msgspec.structs import replace

from models.values import Json, Value
from tui.checks.attempt import Attempter, StartAgainError
from tui.checks.cases import Case
from tui.checks.finding import Found
from tui.checks.judge import Judge
from tui.checks.preparing import prepared
from tui.checks.quota import Quota, Retries
from tui.checks.results import Attempt, Result, Run
from tui.checks.stored_run import StoredRun
from tui.core.agents import Agent
from tui.core.workspace import Workspace


class Options(Value, frozen=True):
    jobs: int = 1
    repeat: int = 1
    min_pass: float = 1
    answers: dict[str, list[Json]] = {}  # by tool, for the calls that a case does not answer
    keeps_transcripts: bool = False


class Watcher(Protocol):
    """Receives a run's progress."""

    def began(self, attempts: int) -> None: ...

    def attempted(self, result: Result | None) -> None:
        """Take note of a finished attempt. `result` comes with a case's last one."""

    def waits_for_quota(self, seconds: float) -> None: ...

    def remark(self, text: str) -> None: ...


async def run_suite(
    workspace: Workspace, agent: Agent, found: Found, options: Options, run: Run, watcher: Watcher
) -> None:
    """Add each result to `run` as it comes. Raises InputError before anything is sent."""
    async with (
        aclosing(Judge(workspace.config, agent)) as judge,
        aclosing(StoredRun(workspace, agent)) as stored,
    ):
        ready = await prepared(found, stored.parent)
        run.skipped, attempts = ready.skipped, len(ready.cases) * options.repeat
        watcher.began(attempts)
        try:
            await stored.begin(ready.cases, attempts)
            await _Jobs(ready.cases, options, stored, judge, watcher).run(run.results)
            run.problem = ""
        finally:
            run.seconds = time.time() - run.started_at
            run.session_id = await stored.finish(run)


class _Jobs:
    def __init__(
        self,
        cases: Sequence[Case],
        options: Options,
        stored: StoredRun,
        judge: Judge,
        watcher: Watcher,
    ) -> None:
        self._options, self._stored, self._judge, self._watcher = options, stored, judge, watcher
        self._queue = (case for case in cases for _ in range(options.repeat))
        self._places = {id(case): index for index, case in enumerate(cases)}
        self._attempts: defaultdict[int, list[Attempt]] = defaultdict(list)
        self._quota = Quota(options.jobs, watcher.waits_for_quota)
        self._store_error = ""

    async def run(self, results: list[Result]) -> None:
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(self._options.jobs):
                    group.create_task(self._work(results))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    async def _work(self, results: list[Result]) -> None:
        for case in self._queue:
            attempts, result = self._attempts[id(case)], None
            attempts.append(await self._attempt(case))
            if len(attempts) == self._options.repeat:
                result = Result(case, attempts, self._options.min_pass)
                insort(results, result, key=lambda each: self._places[id(each.case)])
            self._watcher.attempted(result)

    async def _attempt(self, case: Case) -> Attempt:
        retries = Retries(self._quota)
        while True:
            async with self._quota.admitted():
                session = self._stored.new_session()
                attempter = Attempter(case, session, self._judge, retries, self._options.answers)
                try:
                    attempt = await attempter.run()
                except StartAgainError:
                    continue
                retries.finish()
            if (error := session.log.store_error) and not self._store_error:
                self._store_error = error
                self._watcher.remark(f"{error} This run may not be saved.")
            if self._options.keeps_transcripts:
                return attempt
            return replace(attempt, behaviours=(), transcript=())
