"""One streamed turn on Google's CES client: google_ask.py URL APP TEXT"""

import sys

from google.auth.credentials import AnonymousCredentials
from google.cloud import ces_v1

url, app, text = sys.argv[1:]
client = ces_v1.SessionServiceClient(
    credentials=AnonymousCredentials(), transport="rest", client_options={"api_endpoint": url}
)
request = {"config": {"session": f"{app}/sessions/1"}, "inputs": [{"text": text}]}
for response in client.stream_run_session(request):
    for output in response.outputs:
        print(output.text, end="")
