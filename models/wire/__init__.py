"""The two services' messages. Only `tui.services` reads them."""
