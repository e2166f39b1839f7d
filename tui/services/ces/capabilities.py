"""What a CES app can do."""

from models.capabilities import Capabilities

CAPABILITIES = Capabilities(
    starters=("Hello", "What can you help me with?"),
    client_tools=True,
    server_tools=True,
    voice=True,
    structured_inputs=True,
    resends_on_quota=False,  # the quota is on tokens, so a tool may have run before it ran out
    session_lifetime=30 * 60,  # as users report; it is not documented
    continues_conversations=False,  # a logged conversation may be a customer's
)
