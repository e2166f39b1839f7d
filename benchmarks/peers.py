"""Other people's programs, each in an environment of its own."""

import subprocess
import sys
from pathlib import Path

PINS = {
    "elia": ("elia-chat==1.10.0", "textual==0.79.1"),
    "fastdatatable": ("textual-fastdatatable==0.19.5", "textual==8.2.8", "pyarrow==27.0.0"),
}
# elia loads litellm only to send a message, which it is never asked to do. If that changes, this
# keeps litellm from fetching its price list.
OFFLINE = {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}


def program(peer, name="python"):
    """The path of one of the peer's programs. The first call installs it."""
    folder = Path(__file__).with_name(f".venv-{peer}")
    stamp, wanted = folder / "installed", " ".join(PINS[peer])
    if not (stamp.exists() and stamp.read_text("utf-8") == wanted):
        print(f"Installing {wanted} ...", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        install = "install", "--quiet", "--disable-pip-version-check"
        subprocess.run([folder / "bin/pip", *install, *PINS[peer]], check=True)
        stamp.write_text(wanted, "utf-8")
    return folder / "bin" / name
