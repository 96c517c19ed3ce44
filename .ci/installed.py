"""Checks that the demo runs when wallscan is installed outside the checkout: from a wheel, and from git."""

import os
import subprocess
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DEMO_TIMEOUT_S = 300


def check(scratch: Path) -> None:
    venv.create(scratch / "venv", with_pip=True)
    scripts = scratch / "venv" / ("Scripts" if os.name == "nt" else "bin")

    def pip(*arguments: str | Path) -> None:
        subprocess.run([scripts / "python", "-m", "pip", "--quiet", *arguments], cwd=scratch, check=True)

    pip("wheel", "--no-deps", "--wheel-dir", scratch, ROOT)
    for kind, source in {"wheel": next(scratch.glob("*.whl")), "git": f"git+{ROOT.as_uri()}"}.items():
        pip("install", "--no-compile", source)
        (job := scratch / f"job-{kind}").mkdir()
        environment = os.environ | {"WALLSCAN_CACHE": str(job / "cache"), "PYTHONPATH": ""}
        demo = [scripts / "wallscan", "demo", "--plain"]
        said = subprocess.check_output(demo, cwd=job, env=environment, text=True, timeout=DEMO_TIMEOUT_S)
        if "socket" not in said or "switch" not in said:
            raise SystemExit(f"installed from {kind}, the demo did not find its devices:\n{said}")
        print(f"ok: the demo runs when installed from {kind}", flush=True)
        pip("uninstall", "--yes", "wallscan")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        check(Path(folder))
