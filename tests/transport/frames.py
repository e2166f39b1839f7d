"""Small wire messages."""


def output(**fields):
    return {"outputs": [fields]}


def answer(text):
    return {"systemMessage": {"text": {"parts": [text], "textType": "FINAL_RESPONSE"}}}


def question(text):
    return {"userMessage": {"text": text}}


def error(code, message, *details):
    return {"error": {"code": code, "message": message, "details": list(details)}}


HELLO = [output(text="Hello.", turnCompleted=True)]
