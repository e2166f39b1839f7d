"""A run of a suite as text, JSON and JUnit XML. The page is in `tui.export.page.report`."""
