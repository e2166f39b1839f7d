"""Conversations saved as tests: TOML files of inputs, tool answers and expectations."""

from tui.checks.scenario.reading import prepared_lines
from tui.checks.scenario.writing import to_scenario

__all__ = ["prepared_lines", "to_scenario"]
