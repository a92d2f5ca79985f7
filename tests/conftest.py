import os
from contextlib import nullcontext
from pathlib import Path

import pytest
import torch
from hypothesis import HealthCheck, settings

from xsteal import kernels

os.environ.update(WANDB_MODE="offline", WANDB_ERROR_REPORTING="false")

settings.register_profile(
    "quick", max_examples=25, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The folder that holds real data sets in `data/` and the published victims in `victims/`."""
    if "XSTEAL_TEST_DATA" not in os.environ:
        pytest.skip("XSTEAL_TEST_DATA is not set")
    return Path(os.environ["XSTEAL_TEST_DATA"]).resolve()


@pytest.fixture(params=["kernels", "plain", "cuda"])
def device(request):
    """Each way of computing: the CPU kernels, the plain torch forms on the CPU, and those on a GPU."""
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("no GPU")
    with kernels.disabled() if request.param == "plain" else nullcontext():
        yield torch.device("cuda" if request.param == "cuda" else "cpu")
