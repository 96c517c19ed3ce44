"""Sets wallscan up in a private environment, then runs it. Needs only Python.

python run.py demo           stream a rendered room to the dashboard
python run.py test           run the tests
python run.py COMMAND ...    run any other wallscan command
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = Path(os.environ.get("WALLSCAN_VENV") or ROOT / ".venv").resolve()
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)


def install(extra: str) -> None:
    """Once for each `extra`, and again when the project's requirements change or its folder moves."""
    stamp = ENVIRONMENT / f"installed-{extra or 'base'}"
    wanted = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing wallscan into {ENVIRONMENT}. This takes a few minutes, once.", file=sys.stderr)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--editable", f".[{extra}]" if extra else "."], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; pip says why above.")
    stamp.write_text(wanted)


def hand_over(arguments: "list[str]") -> int:
    """Run the environment's Python in this one's place, so that Ctrl-C and signals reach it alone."""
    command = [str(PYTHON), *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Windows has no true exec
    return subprocess.call(command)


def main(arguments: "list[str]") -> int:
    if not arguments or arguments[0] in ("-h", "--help"):
        print(__doc__)
        return 0
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("wallscan needs Python {}.{} or later.".format(*OLDEST_PYTHON))
    if arguments[0] == "test":
        install("test")
        os.chdir(ROOT)
        return hand_over(["-m", "pytest", *arguments[1:]])
    install("")
    return hand_over(["-P", "-m", "wallscan", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
