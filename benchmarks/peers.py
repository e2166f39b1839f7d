"""Other people's programs, each in an environment of its own.

They are installed in this folder, or in the one that BENCHMARK_PEERS names.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

PINS = {
    "elia": ("elia-chat==1.10.0", "textual==0.79.1"),
    "fastdatatable": ("textual-fastdatatable==0.19.5", "textual==8.2.8", "pyarrow==27.0.0"),
    "gradio": ("gradio==6.34.0",),
    "promptfoo": ("promptfoo@0.126.0",),
}
LEAST_NODE = 24  # for promptfoo
OFFLINE = {
    # elia loads litellm only to send a message, which it is never asked to do. If that changes,
    # this keeps litellm from fetching its price list.
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "GRADIO_ANALYTICS_ENABLED": "False",
    "HF_HUB_OFFLINE": "1",  # Gradio imports the hub's client
    "PROMPTFOO_DISABLE_TELEMETRY": "1",
    "PROMPTFOO_DISABLE_UPDATE": "1",
    "PROMPTFOO_DISABLE_SHARING": "1",
}


def program(peer, name="python"):
    """The path of one of the peer's programs. The first call installs it."""
    return _installed(peer, _install_with_pip) / "bin" / name


def node_program(peer):
    """The same for a peer from npm."""
    version = shutil.which("node") and subprocess.check_output(["node", "--version"], text=True)
    if not version or int(version[1:].partition(".")[0]) < LEAST_NODE:
        raise RuntimeError(f"{peer} needs Node {LEAST_NODE} or later on the PATH.")
    return _installed(peer, _install_with_npm) / "node_modules/.bin" / peer


def _installed(peer, install):
    folder = Path(os.environ.get("BENCHMARK_PEERS", Path(__file__).parent), f".venv-{peer}")
    stamp, wanted = folder / "installed", " ".join(PINS[peer])
    if not (stamp.exists() and stamp.read_text("utf-8") == wanted):
        print(f"Installing {wanted} ...", file=sys.stderr)
        install(folder, PINS[peer])
        stamp.write_text(wanted, "utf-8")
    return folder


def _install_with_pip(folder, pins):
    subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
    options = "--quiet", "--disable-pip-version-check"
    subprocess.run([folder / "bin/pip", "install", *options, *pins], check=True)


def _install_with_npm(folder, pins):
    options = "--ignore-scripts", "--no-audit", "--no-fund", "--silent"
    subprocess.run(["npm", "install", "--prefix", folder, *options, *pins], check=True)
