"""Installs this checkout into the running Python, as near to the tested versions as it can get.

Arguments are passed on to pip.
"""

import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parent
_NO_BUILDS = "--only-binary=torch,numpy,scipy,pandas,pyarrow,scikit-learn"


def attempts() -> list[tuple[str, list[list[str]]]]:
    """What to say before each way of installing, and its calls of pip."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    rest = [need for need in project["dependencies"] if not need.startswith("torch")]
    here = ["-e", str(ROOT)]
    return [
        ("", [["-r", str(ROOT / "requirements.txt"), *here]]),
        ("The tested versions could not be installed, as pip says above. Trying others.", [here]),
        (
            "Trying without torch. Everything but the networks will work; to add them later, run "
            f"{sys.executable} -m pip install torch",
            [rest, ["--no-deps", *here]],
        ),
    ]


def main(options: list[str]) -> int | str:
    pip = [sys.executable, "-m", "pip", "install", "--quiet", _NO_BUILDS, *options]
    for notice, calls in attempts():
        if notice:
            print(notice, flush=True)
        if all(subprocess.run([*pip, *call]).returncode == 0 for call in calls):
            return 0
    return "pucore could not be installed. pip's messages above say why."


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
