"""Takes a live side through a comparison's inputs, one at a time."""

from tui.checks.behaviour import Behaviour
from tui.compare.answers import RecordedAnswers
from tui.compare.pairs import TurnPair
from tui.compare.sides import Side


class SideRunner:
    def __init__(self, side: Side, index: int, pairs: list[TurnPair], other: Side) -> None:
        """`index` is the side's place in each pair. `pairs` may grow."""
        self.session = side.session
        self.taken = 0  # how many of the inputs it has sent or passed over
        self._answers = side.answers
        self._index, self._pairs, self._other = index, pairs, other
        self._turn_before = 0  # the number of the session's turn when the latest input was sent
        self._has_passed = False  # a turn did not finish, and the user went on without it

    @property
    def is_halted(self) -> bool:
        """Whether it will take no more turns unless a person acts."""
        conversation = self.session.conversation
        if self.session.working or not self.taken:
            return False
        if conversation.ended or conversation.turn.state in ("failed", "stopped"):
            return bool(conversation.ended) or not self._has_passed
        return bool(conversation.pending) and not self._source_went_on_unanswered()

    def is_at_rest(self) -> bool:
        """Return whether it has taken every input that it can."""
        return not self.session.working and (self.taken == len(self._pairs) or self.is_halted)

    def is_through_with(self, pair: TurnPair) -> bool:
        """Return whether its turn in this pair is over, or will not be taken."""
        if self.taken > pair.number:
            return True
        is_waiting = self.session.conversation.turn.state == "waiting"
        return self.is_at_rest() and not is_waiting

    def pass_over_failure(self) -> None:
        """If its last turn did not finish, skip that turn and the inputs that waited for it."""
        if self.is_halted and self.session.conversation.turn.state in ("failed", "stopped"):
            self.taken, self._has_passed = len(self._pairs), True

    def advance(self) -> None:
        """Put the session's latest turn into its pair, and send the next input if it can go."""
        session = self.session
        if self.taken and not self._has_passed:
            pair, turn = self._pairs[self.taken - 1], session.conversation.turn
            if turn.number > self._turn_before:  # a turn that is sent again replaces the first
                pair.turns[self._index] = turn
            pair.typed_answers.share(session)
        if self.taken < len(self._pairs) and not (session.working or self.is_halted):
            pair = self._pairs[self.taken]
            self.taken, self._has_passed = self.taken + 1, False
            self._turn_before = session.conversation.turn.number
            source = self._in_source(pair)
            session.tools.use(RecordedAnswers(source, self._answers) if source else self._answers)
            session.send(*pair.message)
            session.skip_calls()

    def _in_source(self, pair: TurnPair) -> Behaviour | None:
        """Return the other side's turn, if that side is a source."""
        turn = pair.turns[1 - self._index]
        return self._other.behaviour(turn) if turn and not self._other.is_live else None

    def _source_went_on_unanswered(self) -> bool:
        """Return whether the source took another turn without answering the calls that now wait."""
        source = self._in_source(self._pairs[self.taken - 1])
        if not (source and self.taken < len(self._pairs)):
            return False
        left = {call.name for call in source.unanswered}
        return all(exchange.call.name in left for exchange in self.session.conversation.pending)
