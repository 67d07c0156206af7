"""The network as it is defined, on any device. In full precision it is the reference for the others."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor

from minerai.models.network import Network
from minerai.models.pairs import Windows
from minerai.models.pieces import Floats, Frames
from minerai.models.runtime import DeviceFullError


def to_tensors(arrays: Iterable[NDArray[Any]], device: torch.device) -> list[Tensor]:
    return [torch.from_numpy(array).to(device) for array in arrays]


class TorchRuntime:
    def __init__(self, network: Network, *, half: bool = False) -> None:
        self._network, self._half = network.eval(), half
        self._device = next(network.parameters()).device

    def encode(self, frames: Frames) -> Sequence[Floats]:
        with self._running():
            inputs = to_tensors([frames.ids, frames.shapes, frames.places], self._device)
            return [output.float().numpy(force=True) for output in self._network.encode(*inputs)]

    def project(self, head: str, states: Floats) -> Sequence[Tensor]:
        with self._running():
            return self._network.admtl.project(head, *to_tensors([states], self._device))

    def classify(self, head: str, projected: Sequence[Tensor], windows: Windows) -> Floats:
        with self._running():
            outputs = self._network.classify(head, *projected, *to_tensors(windows, self._device))
            return outputs.float().numpy(force=True)

    @contextmanager
    def _running(self) -> Iterator[None]:
        try:
            with torch.inference_mode(), torch.autocast(self._device.type, torch.half, enabled=self._half):
                yield
        except torch.OutOfMemoryError as error:
            raise DeviceFullError(
                "The GPU is out of memory. Give each actor more of it with --gpus-per-actor."
            ) from error
