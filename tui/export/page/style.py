"""The styles of the exported page, on which the live page builds."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files


def page_style() -> str:
    return (files(__package__) / "page.css").read_text("utf-8")


def style_policy(style: str) -> str:
    """Return the Content-Security-Policy directive that allows these styles and no others."""
    return f"style-src 'sha256-{b64encode(sha256(style.encode()).digest()).decode()}'"
