"""Writes ONNX graphs from published weights, which the hub has only in a form for PyTorch."""
