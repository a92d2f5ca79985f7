"""The shipped settings, for notebooks, tests and benchmarks."""

from hydra import compose, initialize_config_dir

from xsteal.pipeline.config import CONF, Config, overridden
from xsteal.pipeline.experiment import Experiment


def experiment(*overrides: str) -> Experiment:
    """The objects that `xsteal-run` would build from these overrides, such as "dataset=aids"."""
    with initialize_config_dir(str(CONF), version_base="1.3"):
        return Experiment.build(Config.parse(compose("config", list(overrides))), overridden(overrides))
