"""The encoder, its heads, and the bundle that holds them."""

import os

# ONNX Runtime reports its use to Microsoft unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
