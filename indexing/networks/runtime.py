"""ONNX Runtime, set up to be quiet, offline and frugal."""

import os
from pathlib import Path
from types import ModuleType
from typing import Any

Session = Any  # an onnxruntime.InferenceSession
CPU = "CPUExecutionProvider"
GPU = "CUDAExecutionProvider"


def has_gpu_runtime() -> bool:
    return GPU in _onnxruntime().get_available_providers()


def open_session(graph: Path | bytes) -> Session:
    """It starts no threads, and runs on the thread of each caller."""
    return _open(graph, CPU)


def open_gpu_session(graph: bytes) -> Session:
    _onnxruntime().preload_dlls()  # CUDA's libraries, if pip installed them
    # The default tries every algorithm on each new size of picture.
    session = _open(graph, (GPU, {"cudnn_conv_algo_search": "HEURISTIC"}), CPU)
    if GPU not in session.get_providers():
        raise RuntimeError("CUDA did not start.")
    return session


def _open(graph: Path | bytes, *providers: object) -> Session:
    onnxruntime = _onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every size of picture
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=providers)


def _onnxruntime() -> ModuleType:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or it reports to its makers from the import on
    import onnxruntime

    return onnxruntime
