"""What a data agent can do."""

from models.capabilities import Capabilities

CAPABILITIES = Capabilities(
    starters=("What data do you have?", "What can I ask you?"),
    data_results=True,
    resends_on_quota=True,
    continues_conversations=True,
)
