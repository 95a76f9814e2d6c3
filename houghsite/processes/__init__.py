"""The processes that `serve` and `work` start and keep alive."""
