"""Each service's capabilities, by its name. It is light enough to import during the launch."""

from models.capabilities import Capabilities
from models.records import ServiceName
from tui.services.analytics import capabilities as analytics
from tui.services.ces import capabilities as ces

CAPABILITIES: dict[ServiceName, Capabilities] = {
    "ces": ces.CAPABILITIES,
    "analytics": analytics.CAPABILITIES,
}
