import csv
import subprocess
import sys

import pytest

from tests.report.sweeps import seeds, write_sweep
from xsteal.report.command import main

NAME = r"=1+1|<b>\input{x}&$_^$"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    jobs = [*seeds(0.8, 0.9, dataset=NAME), {"status": "failed", "error": "@SUM(1)\n<script>"}]
    folder = write_sweep(tmp_path_factory.mktemp("sweep"), jobs)
    script = "import sys; from xsteal.report.command import main; main(); print('torch' in sys.modules)"
    (folder / "stdout").write_bytes(subprocess.check_output([sys.executable, "-c", script, folder]))
    return folder


def test_it_writes_into_the_sweep_without_torch(report):
    assert (report / "stdout").read_text() == f"2 finished, 1 failed, 0 missing. Open {report / 'report.html'}\nFalse\n"
    assert (report / "figures/fidelity.pdf").read_bytes().startswith(b"%PDF")
    assert 'src="data:image/png;base64,iVBOR' in (report / "report.html").read_text()


def test_a_users_text_stays_text(report):
    page = (report / "report.html").read_text()
    assert "&lt;script&gt;" in page and "<script>" not in page and "<b>" not in page
    assert r"=1+1\|\<b\>\\input{x}\&\$\_^\$" in (report / "tables/fidelity.md").read_text()
    assert r"\textbackslash{}input\{x\}\&\$\_\textasciicircum{}\$" in (report / "tables/fidelity.tex").read_text()


def test_results_hold_no_formula_path_or_constant_setting(report):
    with (report / "results.csv").open(newline="") as file:
        first, _, failed = csv.DictReader(file)
    assert (first["dataset"], first["fidelity"], failed["error"]) == (f"'{NAME}", "0.8", "'@SUM(1)\n<script>")
    assert not [name for name in first if name.startswith("config.")]


@pytest.mark.parametrize(
    ("file", "arguments", "message"),
    [
        (None, ["nowhere"], "is not a folder"),
        (None, ["."], "holds no plan.json"),
        (None, [".", "."], "--out"),
        ("plan.json", ["."], "is not a sweep's plan"),
        ("result.json", ["."], "is not a record"),
    ],
)
def test_mistakes_get_a_message(tmp_path, monkeypatch, capsys, file, arguments, message):
    monkeypatch.chdir(tmp_path)
    if file:
        (tmp_path / file).write_text("[]")
    with pytest.raises(SystemExit, match="2"):
        main(arguments)
    assert message in capsys.readouterr().err
