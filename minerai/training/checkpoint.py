"""A run's state, in one file that any number of workers can go on from."""

import io
from typing import Any, NamedTuple

import torch
from torch import Tensor

from minerai.errors import MineraiError
from minerai.places import Place, write_whole


class Checkpoint(NamedTuple):
    losses: list[float]
    """One for each batch that is done."""
    network: dict[str, Tensor]
    optimisers: list[dict[str, Any]]

    @classmethod
    def load(cls, file: Place) -> "Checkpoint":
        content = io.BytesIO(file.read_bytes())
        try:
            return cls(**torch.load(content, map_location="cpu", weights_only=True))
        except Exception as error:
            raise MineraiError(f"{file} is not a readable checkpoint. Remove it to start again.") from error

    def save(self, file: Place) -> None:
        torch.save(self._asdict(), buffer := io.BytesIO())
        write_whole(file, buffer.getvalue())
