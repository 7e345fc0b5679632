"""Nothing is overwritten or left half written, and no terminal sees a traceback."""

import codecs
import contextlib
import io
import json
import os
import subprocess
import sys
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

import pandas as pd
import pytest

import install
from pucore import InputError
from pucore._core.files import check_outputs, write_file
from pucore.cli import main
from pucore.data.examples import EXAMPLES
from pucore.tables.export import to_csv

SWEEP = [
    "sweep",
    "--kappa",
    "0",
    "--pi",
    "0.5",
    "--seeds",
    "1",
    "--methods",
    "naive",
    "--n",
    "100",
    "--jobs",
    "1",
]
COMPARE = [
    "compare",
    "t.csv",
    "--label",
    "diagnosed",
    "--positive",
    "yes",
    "--methods",
    "naive",
    "--folds",
    "2",
]
ROOT = Path(__file__).parents[2]
PATIENTS = b"".join(EXAMPLES["patients"].make().splitlines(keepends=True)[:301])
pytestmark = pytest.mark.usefixtures("small_forests")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_bytes(PATIENTS)
    return tmp_path


def run(words, before="", **options):
    program = f"import sys, pucore.cli\n{before}\nsys.exit(pucore.cli.main())"
    options["env"] = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.Popen([sys.executable, "-c", program, *words], stderr=-1, **options)


def test_a_summary_replaces_only_a_summary(capsys):
    assert (
        main([*SWEEP, "--export", "summary.csv"]) == main([*SWEEP, "--export", "summary.csv"]) == 0
    )
    assert Path("summary.csv").read_bytes().startswith(codecs.BOM_UTF8)
    for precious in map(Path, ("t.csv", "sweep.csv")):
        before = precious.read_bytes()
        assert main([*SWEEP, "--out", "other.csv", "--export", str(precious)]) == 2
        assert precious.read_bytes() == before and "overwrite" in capsys.readouterr().err


def test_a_link_to_the_table_is_the_table():
    os.link("t.csv", "twin.csv")
    with pytest.raises(InputError, match="overwrite"):
        check_outputs([Path("twin.csv")], [Path("t.csv")])


def test_a_full_disk_leaves_the_old_file(monkeypatch, folder):
    def full(_):
        raise OSError(28, "No space left on device")

    Path("old.csv").write_text("earlier")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match=r"old\.csv: No space left"):
        write_file(Path("old.csv"), b"new")
    assert Path("old.csv").read_text() == "earlier"
    assert sorted(path.name for path in folder.iterdir()) == ["old.csv", "t.csv"]


def test_a_place_that_cannot_be_written_is_refused_before_any_fit(monkeypatch, capsys):
    def denied(**_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("tempfile.TemporaryFile", denied)
    monkeypatch.setattr("pucore.cli.compare.run_comparison", pytest.fail)
    assert main([*COMPARE, "--scores", "out.csv"]) == 2
    assert "out.csv: Permission denied" in capsys.readouterr().err


def test_only_two_modules_write_files():
    writers = {
        path.name
        for path in [*ROOT.glob("pucore/**/*.py"), *ROOT.glob("dashboard/**/*.py")]
        if any(
            w in path.read_text("utf-8")
            for w in (".write_text(", ".write_bytes(", 'open("ab"', 'open("w')
        )
    }
    assert writers == {"files.py", "results.py"}  # a sweep's file is only ever appended to


@pytest.mark.parametrize("kind", [object, "category", "string"])
def test_every_type_of_text_is_made_inert(kind):
    assert (
        to_csv(pd.DataFrame({"v": pd.Series(["=1+1", None], dtype=kind)})) == b'"v"\n"\'=1+1"\n\n'
    )


def test_a_legacy_encoding_keeps_the_columns_aligned():
    with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO(), "cp1252")) as out:
        assert main(SWEEP) == 0
    head, rule = out.buffer.getvalue().decode("cp1252").splitlines()[2:4]
    assert "\\u" not in head and head.index("Naive") == rule.rindex(" ") + 1


def test_names_cannot_steer_a_terminal(capsys):
    Path("t.csv").write_bytes(Path("t.csv").read_bytes().replace(b"glucose", "a\u202eb".encode()))
    assert main([*COMPARE, "--scores", "\x1b[2J.csv"]) == 0
    assert main(["compare", "\x1b[2Jgone.csv", *COMPARE[2:]]) == 2
    assert not {"\x1b", "\u202e"} & set("".join(capsys.readouterr()))


def test_a_closed_pipe_is_silent():
    with run(COMPARE, stdout=-1) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize(("error", "code"), [(KeyboardInterrupt, 130), (BrokenProcessPool, 2)])
def test_an_interruption_takes_one_line(error, code, monkeypatch, capsys):
    def interrupted(_):
        raise error

    monkeypatch.setattr("pucore.cli.import_module", interrupted)
    assert main(SWEEP) == code and capsys.readouterr().err.count("\n") == 1


def test_a_negative_number_is_a_value():
    assert main([*COMPARE, "--missing", "-3.4028235e+38"]) == 0


def test_help_loads_no_numeric_library():
    watch = "import atexit; atexit.register(lambda: print('numpy' in sys.modules))"
    assert run(["--help"], watch, stdout=-1).communicate()[0].split()[-1] == b"False"


def test_without_torch_only_the_networks_fail_and_say_why():
    block = (
        "class NoTorch:\n"
        "    def find_spec(self, name, *_):\n"
        "        if name == 'torch': raise ModuleNotFoundError(name=name)\n"
        "sys.meta_path.insert(0, NoTorch())"
    )
    process = run([*COMPARE, "--methods", "lbe-lf,lbe-mlp,pubn"], block, stdout=-1)
    out = " ".join(process.communicate()[0].decode().split())
    assert process.returncode == 0 and "Use LBE-LF" in out
    assert "LBE-MLP failed. Networks need PyTorch" in out and "PUbN failed. Networks need" in out


def test_the_installer_goes_on_without_torch(monkeypatch, capsys):
    calls = []

    def pip(words):
        calls.append(words)
        with_torch = "-e" in words and "--no-deps" not in words
        return subprocess.CompletedProcess(words, int(with_torch))

    monkeypatch.setattr(subprocess, "run", pip)
    assert install.main([]) == 0 and "without torch" in capsys.readouterr().out
    assert any(word.startswith("numpy") for word in calls[2])
    assert not any(word.startswith("torch") for word in calls[2])


NOISY = """
import sys
import numpy as np
print("loading")

class Chatty:
    def fit(self, X, s):
        self.mean = X[s == 1].mean(axis=0)

    def predict(self, X):
        print("predicting")
        return 1 * (X[:, 1] > self.mean[1])

class Quitter(Chatty):
    def fit(self, X, s):
        sys.exit(0)


class Unborn(Chatty):
    def __init__(self):
        sys.exit(0)
"""


def test_an_own_method_can_neither_spoil_the_json_nor_end_the_command(capsys):
    Path("noisy_methods.py").write_text(NOISY, encoding="utf-8")
    both = ["--methods", "noisy_methods:Chatty,noisy_methods:Quitter"]
    assert main([*COMPARE, *both, "--json", "--why", "--scores", "s.csv"]) == 0
    errors = [method["error"] for method in json.loads(capsys.readouterr().out)["methods"]]
    assert errors == [None, "SystemExit: 0"]
    assert main([*COMPARE, "--methods", "noisy_methods:Quitter"]) == 2
    assert "Every method failed" in capsys.readouterr().err
    assert main([*COMPARE, "--methods", "noisy_methods:Unborn"]) == 2


@pytest.mark.parametrize("name", ["s.xlsx", "s.csv.gz"])
def test_scores_are_not_written_under_another_formats_name(name, capsys):
    assert main([*COMPARE, "--scores", name]) == 2
    assert "Name it s.csv." in capsys.readouterr().err and not Path(name).exists()


def test_a_sweeps_csv_summary_says_that_our_lbe_is_not_the_papers():
    assert main([*SWEEP, "--methods", "lbe-lf", "--export", "summary.csv"]) == 0
    assert "not the paper's Algorithm 1" in pd.read_csv("summary.csv")["Note"][0]


def test_the_reports_command_repeats_how_it_was_shown():
    assert main([*COMPARE, "--why", "--use", "naive", "--report", "r.html"]) == 0
    assert "--use naive --why" in Path("r.html").read_text(encoding="utf-8")


@pytest.mark.skipif(os.name != "posix", reason="it uses POSIX's files and limits")
class TestOnPosix:
    def test_standard_output_that_is_sent_to_a_log_is_added_to_it(self):
        Path("log").write_text("earlier\n", encoding="utf-8")
        with Path("log").open("ab") as log, run([*COMPARE, "--scores", "/dev/stdout"], stdout=log):
            pass
        assert Path("log").read_text(encoding="utf-8").startswith('earlier\n"patient_id"')

    def test_a_private_file_is_private_while_it_is_replaced(self, monkeypatch):
        (private := Path("private")).touch(0o600)
        modes = []
        monkeypatch.setattr(os, "fsync", lambda file: modes.append(os.fstat(file).st_mode & 0o777))
        write_file(private, b"rows")
        assert modes == [0o600]

    def test_a_sweep_whose_last_line_does_not_fit_says_so(self):
        assert main([*SWEEP, "--out", "whole.csv"]) == 0
        most = Path("whole.csv").stat().st_size - 30
        limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({most}, {most}))"
        process = run(SWEEP, limit, stdout=subprocess.PIPE)
        assert b"File too large" in process.communicate()[1] and process.returncode == 2


def test_a_sweep_says_what_it_ignores(capsys):
    table = pd.read_csv("t.csv")
    table[["age", "glucose"]].assign(y=1 * (table["hba1c"] > 6)).to_csv("mine.csv", index=False)
    assert main([*SWEEP, "--data", "mine", "--data-dir", ".", "--separation", "2"]) == 0
    assert "--separation applies to shapes only, so not to mine" in capsys.readouterr().err
