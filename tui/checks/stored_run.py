"""Makes the sessions of a run, and keeps them in the store as one entry."""

from collections.abc import Sequence
from contextlib import suppress

from models.errors import CallboardError
from tui.checks.cases import Case
from tui.checks.reports.text import LABELS, title_of, totals
from tui.checks.results import Run
from tui.core.agents import Agent
from tui.core.session import Session
from tui.core.workspace import Workspace
from tui.render.wording import count


class StoredRun:
    """A run's entry in the session list. A run of one attempt is listed as that conversation."""

    def __init__(self, workspace: Workspace, agent: Agent) -> None:
        self._workspace, self._agent = workspace, agent
        # This session takes no turn. The cases share its connections, and its notes list them.
        self.parent = workspace.new_session(agent)
        self._lone_case: Case | None = None
        self._ids: list[str] = []

    async def begin(self, cases: Sequence[Case], attempts: int) -> None:
        if attempts == 1:
            self._lone_case = cases[0]
        elif attempts:
            note = f"A check of {count(len(cases), 'case')}. `callboard replay ID` shows one."
            self.parent.log.add("note", note)
            await self.parent.log.flush()

    def new_session(self) -> Session:
        session = self._workspace.new_session(self._agent, parent=self.parent)
        session.leave_quota_to_caller()
        self._ids.append(session.id)
        return session

    async def finish(self, run: Run) -> str:
        """List the cases and name the entry. Return its id, or "" if it is not stored."""
        for result in () if self._lone_case else run.results:
            ids = ", ".join(attempt.session_id for attempt in result.attempts)
            note = f"{LABELS[result.verdict]}  {title_of(result.case.plan)} ({ids})"
            self.parent.log.add("note", note)
        await self.parent.log.flush()
        if not any(self._ids):
            return ""
        id, title = self.parent.id, f"Check{' stopped' if run.problem else ''}: {totals(run)}"
        with suppress(CallboardError):  # the runner has told of any fault of the store
            if self._lone_case:
                *abandoned, id = self._ids  # those before it ran out of quota
                verdict = run.results[0].verdict if run.results else "stopped"
                title = f"Check {verdict}: {self._lone_case.plan.title}"
                for other in abandoned:
                    self._workspace.store.set_parent(other, id)
            self._workspace.store.rename(id, title)
            return id
        return ""

    async def aclose(self) -> None:
        await self.parent.aclose()
