from models.inputs import Answer


def send(session, *inputs):
    """Give each answer to the tool call that it is for, or send any other inputs at once."""
    if inputs and all(isinstance(item, Answer) for item in inputs):
        for answer in inputs:
            pending = next(one for one in session.tools.unanswered if one.call == answer.call)
            session.tools.answer(pending, answer)
    else:
        session.send(*inputs)
        session.skip_calls()
