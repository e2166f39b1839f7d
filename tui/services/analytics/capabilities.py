"""What a data agent can do."""

from models.capabilities import Capabilities

CAPABILITIES = Capabilities(data_results=True, resends_on_quota=True, continues_conversations=True)
