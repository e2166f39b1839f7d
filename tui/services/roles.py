"""The roles to ask for when a request is denied."""

CES_CLIENT = "roles/ces.client"
CES_VIEWER = "roles/ces.viewer"
DATA_AGENT_USER = "roles/geminidataanalytics.dataAgentUser"
DATA_AGENT_VIEWER = "roles/geminidataanalytics.dataAgentViewer"
INLINE_USER = "roles/geminidataanalytics.dataAgentStatelessUser"
CONVERSATION_USER = "roles/cloudaicompanion.user"
BIGQUERY_VIEWER = "roles/bigquery.metadataViewer"
