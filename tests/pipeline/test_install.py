import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[2]


def test_the_wheel_brings_its_settings_and_data_files(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    own_files = [path for path in (ROOT / "src").rglob("*.*") if "__pycache__" not in path.parts]
    assert all((tmp_path / "site" / path.relative_to(ROOT / "src")).exists() for path in own_files)

    code = "from xsteal.pipeline.command import CONF, main; print(CONF); main()"
    shown = subprocess.check_output(
        [sys.executable, "-c", code, "--cfg", "job", "dataset=tox21"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        text=True,
    )
    assert shown.startswith(str(tmp_path / "site/xsteal/conf"))
    assert "name: Tox21_AhR_training" in shown
