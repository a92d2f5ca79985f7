"""An experiment's victim, explainer and defences as a web app."""

from pathlib import Path
from typing import Annotated

from fastapi import FastAPI
from omegaconf import DictConfig, OmegaConf
from pydantic import Field, NonNegativeInt

from xsteal.errors import InputError
from xsteal.pipeline.config import Config, checked, resolved
from xsteal.pipeline.experiment import Experiment
from xsteal.pipeline.keys import digest
from xsteal.pipeline.stages import split_for
from xsteal.pipeline.store import Store
from xsteal.pipeline.targets import Local
from xsteal.remote import HttpVictim, Limits
from xsteal.remote.hosting import check_host, serve
from xsteal.remote.server import create_app
from xsteal.settings import Settings


class Hosting(Settings):
    """See conf/serve.yaml."""

    host: str
    port: Annotated[int, Field(ge=0, lt=2**16)]
    version: str | int | None
    sessions: NonNegativeInt
    limits: Limits

    @staticmethod
    def parse(composed: DictConfig) -> tuple["Hosting", Config]:
        own, rest = list(Hosting.model_fields), [str(name) for name in composed if name not in Hosting.model_fields]
        hosting = checked("", Hosting, resolved(OmegaConf.masked_copy(composed, own)))
        check_host(hosting.host)
        return hosting, Config.parse(OmegaConf.masked_copy(composed, rest))

    def app(self, experiment: Experiment) -> tuple[FastAPI, str]:
        """The app, and the version that it answers to. The victim is trained first, if need be."""
        if isinstance(experiment.victim, HttpVictim):
            raise InputError("victim=http is a service already. Serve a model.")
        store = Store(Path(experiment.config.paths.cache).expanduser(), experiment.device)
        target, explainer = Local(experiment, store, split_for(experiment, store)), experiment.method.explainer
        automatic = f"v{digest(target.identity(explainer), experiment.config.seed)[:10]}"
        version = automatic if self.version is None else str(self.version)
        return create_app(
            lambda: target.open(explainer), target.own_graphs, version, self.limits, self.sessions
        ), version

    def serve(self, experiment: Experiment) -> None:
        """Until the process is interrupted."""
        app, version = self.app(experiment)

        def ready(url: str) -> None:
            print(f"Serving. Attack it with: victim=http victim.url={url} victim.version={version}", flush=True)

        serve(app, self.port, self.host, ready)
