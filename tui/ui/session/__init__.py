"""Sessions on the screen: the view of each, and the tabs that hold them."""
