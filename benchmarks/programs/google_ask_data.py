"""One turn on Google's analytics client: google_ask_data.py URL AGENT TEXT"""

import sys

from google.auth.credentials import AnonymousCredentials
from google.cloud import geminidataanalytics

url, agent, text = sys.argv[1:]
client = geminidataanalytics.DataChatServiceClient(
    credentials=AnonymousCredentials(), transport="rest", client_options={"api_endpoint": url}
)
parent = agent.partition("/dataAgents")[0]
for message in client.chat({"parent": parent, "messages": [{"user_message": {"text": text}}]}):
    print(message.system_message)
