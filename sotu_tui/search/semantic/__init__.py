"""Local embedding and reranking models, for the `hybrid` ranker."""

import os

# ONNX Runtime writes a device id and queues events as it is imported, so its own switch comes too late.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
