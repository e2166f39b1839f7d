"""Prints the rows that Google's client decodes, and its seconds: google_decode.py URL AGENT TEXT"""

import sys
from time import perf_counter

from google.auth.credentials import AnonymousCredentials
from google.cloud import geminidataanalytics

url, agent, text = sys.argv[1:]
client = geminidataanalytics.DataChatServiceClient(
    credentials=AnonymousCredentials(), transport="rest", client_options={"api_endpoint": url}
)


def messages(question):
    parent = agent.partition("/dataAgents")[0]
    return list(client.chat({"parent": parent, "messages": [{"user_message": {"text": question}}]}))


messages("greet")
started = perf_counter()
print(len(messages(text)[0].system_message.data.result.data), perf_counter() - started)
