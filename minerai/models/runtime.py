"""The three calls that mining makes into the network, whatever runs them."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from minerai.errors import MineraiError, needs_extra
from minerai.models.bundle import Bundle
from minerai.models.pairs import Windows
from minerai.models.pieces import Floats, Frames
from minerai.records import Device, Precision


class BatchSizes(NamedTuple):
    characters: int
    """Of the documents whose vectors are held at once."""
    pieces: int
    """In one call of the encoder."""
    steps: int
    """Over all the pairs in one call of a head."""


# On a CPU, batches that fit a core's cache are the fastest.
BATCH_SIZES = {"cpu": BatchSizes(200_000, 384, 2048), "cuda": BatchSizes(2_000_000, 65_536, 262_144)}


class DeviceFullError(MineraiError):
    """The GPU ran out of memory."""


class Runtime(Protocol):
    def encode(self, frames: Frames) -> Sequence[Floats]:
        """Rows without padding -> (pieces, width), (pieces, types, tags)"""

    def project(self, head: str, states: Floats) -> Sequence[Any]:
        """-> arrays of the runtime's own kind, which stay on its device"""

    def classify(self, head: str, projected: Sequence[Any], windows: Windows) -> Floats:
        """-> (pairs, classes) as log probabilities"""


def load_runtime(bundle: Bundle, precision: Precision, threads: int, device: Device = "cpu") -> Runtime:
    """On a GPU, half precision takes the place of int8."""
    if (precision, device) == ("int8", "cpu"):
        from minerai.models.onnx_runtime import OnnxRuntime

        return OnnxRuntime(bundle, threads)
    with needs_extra("train"):
        import torch

        from minerai.models.saving import load_network
        from minerai.models.torch_runtime import TorchRuntime

    if device == "cuda" and not torch.cuda.is_available():
        raise MineraiError(
            "Ray gave an actor a GPU that torch cannot use. "
            "Install torch's CUDA build there, or mine on CPUs with --gpus-per-actor 0."
        )
    return TorchRuntime(load_network(bundle).to(device), half=precision != "fp32")
