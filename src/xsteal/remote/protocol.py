"""The messages of docs/protocol.md."""

from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError

Item = TypeVar("Item")
Many = Annotated[list[Item], Field(fail_fast=True)]  # One error will do, where a body may hold millions.
Index = Annotated[int, Field(ge=0, lt=2**31)]
Mark = Annotated[bool, Field(strict=False)]  # 0 and 1 too
Name = Annotated[str, Field(min_length=1, max_length=200)]

SESSION_LOST = 409
OTHER_VERSION = 412


class Message(BaseModel):
    """Fields that it does not know are ignored, so that either side may add some."""

    model_config = ConfigDict(frozen=True, strict=True, allow_inf_nan=False, defer_build=True)


class Limits(Message):
    request_bytes: PositiveInt
    graphs: PositiveInt  # in a request
    nodes: PositiveInt  # in a graph
    edges: PositiveInt  # in a graph, each direction counted


class Info(Message):
    protocol: Literal[1]
    version: Name
    num_classes: Annotated[int, Field(ge=2, le=2**16)]
    explains: bool
    limits: Limits
    num_features: PositiveInt | None = None


class Query(Message):
    """A batch in PyG's layout, except that nodes point into a table of features."""

    features: Many[Many[float]]
    rows: Many[Index]
    edge_index: tuple[Many[Index], Many[Index]]
    node_counts: Many[Index]
    edge_attr: Many[Many[float]] | None = None
    explain: bool = False
    version: Name | None = None
    session: Name | None = None
    first: Annotated[int, Field(ge=0, lt=2**53)] | None = None


class Reply(Message):
    version: Name
    labels: Many[int]
    node_mask: Many[Mark] | None = None
    edge_mask: Many[Mark] | None = None


class Rejected(Exception):
    """A request that gets no answer, with the HTTP status that says why."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status


def first_problem(error: ValidationError) -> str:
    """Where a message is wrong and how, without quoting it."""
    problem = error.errors(include_input=False)[0]
    return f"{'.'.join(map(str, problem['loc'])) or 'the body'}: {problem['msg']}"
