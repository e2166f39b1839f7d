"""CX Agent Studio: customer-service agents."""
