"""Runs a suite's cases against an agent, several at a time, and stores them as one run."""

import asyncio
import time
from bisect import insort
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import aclosing, suppress
from typing import Protocol

from msgspec.structs import replace

from models.errors import CallboardError
from models.values import Value
from tui.checks.attempt import Attempter, StartAgainError
from tui.checks.cases import Case
from tui.checks.finding import Found
from tui.checks.judge import Judge
from tui.checks.preparing import prepared
from tui.checks.quota import Quota, Retries
from tui.checks.reports.text import stored_line, totals
from tui.checks.results import Attempt, Result, Run
from tui.core.agents import Agent
from tui.core.session import Session
from tui.core.workspace import Workspace
from tui.render.wording import count


class Options(Value, frozen=True):
    jobs: int = 1
    repeat: int = 1
    min_pass: float = 1
    keeps_transcripts: bool = False


class Watcher(Protocol):
    """Is told how a run goes."""

    def began(self, attempts: int) -> None: ...

    def attempted(self, result: Result | None) -> None:
        """`result` is given with a case's last attempt."""

    def waits_for_quota(self, seconds: float) -> None: ...

    def remark(self, text: str) -> None: ...


async def run_suite(
    workspace: Workspace, agent: Agent, found: Found, options: Options, run: Run, watcher: Watcher
) -> None:
    """Add each result to `run` as it comes. Raises InputError before anything is sent."""
    async with (
        aclosing(Judge(workspace.config, agent)) as judge,
        aclosing(workspace.new_session(agent)) as parent,
    ):
        ready = await prepared(found, parent)
        run.skipped = ready.skipped
        await _Suite(workspace, agent, parent, judge, options, run, watcher).run(ready.cases)


class _Suite:
    def __init__(
        self,
        workspace: Workspace,
        agent: Agent,
        parent: Session,
        judge: Judge,
        options: Options,
        run: Run,
        watcher: Watcher,
    ) -> None:
        """`parent` takes no turn. It lends its connections, and is the run's entry in the store."""
        self._workspace, self._agent, self._parent, self._judge = workspace, agent, parent, judge
        self._options, self._run, self._watcher = options, run, watcher
        self._quota = Quota(options.jobs, watcher.waits_for_quota)
        self._attempts: defaultdict[int, list[Attempt]] = defaultdict(list)  # by the case's index
        self._lone_sessions: list[str] | None = None  # those of a run of one attempt
        self._store_error = ""

    async def run(self, cases: Sequence[Case]) -> None:
        total = len(cases) * self._options.repeat
        self._order = {id(case): index for index, case in enumerate(cases)}
        self._watcher.began(total)
        if total > 1:
            self._parent.log.add("note", f"A check of {count(len(cases), 'case')}.")
            await self._parent.log.flush()
        else:
            self._lone_sessions = []
        queue = (case for case in cases for _ in range(self._options.repeat))
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(min(self._options.jobs, total)):
                    group.create_task(self._work(queue))
            self._run.problem = ""
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        finally:
            self._run.seconds = time.time() - self._run.started_at
            with suppress(CallboardError):  # a fault of the store has been told of already
                await self._give_title(cases)

    async def _work(self, queue: Iterator[Case]) -> None:
        for case in queue:
            attempt, result = await self._attempt(case), None
            (attempts := self._attempts[id(case)]).append(attempt)
            if len(attempts) == self._options.repeat:
                result = Result(case, attempts, self._options.min_pass)
                insort(self._run.results, result, key=lambda each: self._order[id(each.case)])
                if self._lone_sessions is None:
                    self._parent.log.add("note", stored_line(result))
            self._watcher.attempted(result)

    async def _attempt(self, case: Case) -> Attempt:
        retries = Retries(self._quota)
        while True:
            async with self._quota.admitted():
                session = self._workspace.new_session(self._agent, parent=self._parent)
                session.leave_quota_to_caller()
                if self._lone_sessions is not None:
                    self._lone_sessions.append(session.id)
                try:
                    attempt = await Attempter(case, session, self._judge, retries).run()
                except StartAgainError:
                    continue
                retries.finish()
            if (error := session.log.store_error) and not self._store_error:
                self._store_error = error
                self._watcher.remark(f"{error} This run may not be saved.")
            kept = session.conversation.turns if self._options.keeps_transcripts else ()
            return replace(attempt, transcript=kept)

    async def _give_title(self, cases: Sequence[Case]) -> None:
        """Name the run's entry. A run of one attempt is listed as that conversation itself."""
        run, store = self._run, self._workspace.store
        if self._lone_sessions is None:
            await self._parent.rename(f"Check{' stopped' if run.problem else ''}: {totals(run)}")
            run.session_id = self._parent.id
        elif ids := list(filter(None, self._lone_sessions)):
            verdict = run.results[0].verdict if run.results else "stopped"
            store.rename(ids[-1], f"Check {verdict}: {cases[0].plan.title}")
            run.session_id = ids[-1]
            for abandoned in ids[:-1]:
                store.set_parent(abandoned, ids[-1])
