"""The fast path: a bundle's traced graphs on ONNX Runtime, with the encoder in int8. It needs no torch."""

from collections.abc import Sequence
from typing import Any

import onnx
import onnxruntime
from numpy.typing import NDArray

from minerai.errors import MineraiError
from minerai.models.bundle import GRAPHS, Bundle
from minerai.models.int8 import bind_int8
from minerai.models.pairs import Windows
from minerai.models.pieces import Floats, Frames


class OnnxRuntime:
    def __init__(self, bundle: Bundle, threads: int) -> None:
        onnxruntime.disable_telemetry_events()  # In case the program loaded it before minerai.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        # Every batch has another shape, so a plan for its memory is never used twice.
        options.enable_mem_pattern = False
        # Each graph has its own threads, which must not spin while another graph runs.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        weights = bundle.weights()
        self._sessions = {}
        steps = (f"{head}.{step}" for head in bundle.manifest.heads for step in ("project", "classify"))
        for name in ("encode", *steps):
            model = onnx.load_model_from_string((bundle.folder / GRAPHS / f"{name}.onnx").read_bytes())
            bind_int8(model, weights)
            if missing := [value.name for value in model.graph.input if not value.name.startswith("input")]:
                raise MineraiError(f"{bundle.folder} is incomplete: no weights file holds {missing[0]}.")
            self._sessions[name] = onnxruntime.InferenceSession(
                model.SerializeToString(), options, providers=["CPUExecutionProvider"]
            )

    def encode(self, frames: Frames) -> Sequence[Floats]:
        return self._run("encode", frames.ids, frames.shapes, frames.places)

    def project(self, head: str, states: Floats) -> Sequence[Floats]:
        return self._run(f"{head}.project", states)

    def classify(self, head: str, projected: Sequence[Floats], windows: Windows) -> Floats:
        return self._run(f"{head}.classify", *projected, *windows)[0]

    def _run(self, name: str, *inputs: NDArray[Any]) -> list[Floats]:
        feed = {f"input{index}": array for index, array in enumerate(inputs)}
        outputs: list[Floats] = self._sessions[name].run(None, feed)
        return outputs
