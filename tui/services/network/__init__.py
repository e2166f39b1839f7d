"""The certificates and the proxy that every connection uses."""
