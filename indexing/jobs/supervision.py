"""Starts, watches, replaces and stops child processes, for `serve`, `work` and `ingest` alike."""

import logging
from abc import ABC, abstractmethod
from contextlib import ExitStack
from typing import Generic, TypeVar

from django.db import Error

from indexing.jobs import heartbeat, recovery
from indexing.jobs.processes import Fork, Program

logger = logging.getLogger(__name__)

Process = TypeVar("Process", Program, Fork)


class Child(ABC, Generic[Process]):
    """A process that is replaced whenever it has a fault. Each goes by a new name."""

    process: Process

    def __init__(self, role: str) -> None:
        self.role = role
        self.start()

    @abstractmethod
    def launch(self) -> Process: ...

    def start(self) -> None:
        self.name = heartbeat.new_name()
        self.process = self.launch()

    def is_ready(self) -> bool:
        return True

    def fault(self) -> str | None:
        status = self.process.exit_status()
        return None if status is None else f"it ended with status {status}"

    def report(self, fault: str) -> None:
        logger.warning("Restarting the %s process: %s.", self.role, fault)

    def replace_if_faulty(self) -> None:
        if fault := self.fault():
            self.report(fault)
            self.stop()
            self.start()

    def stop(self) -> None:
        # Work is published atomically, so there is nothing to gain by waiting for it.
        self.process.kill()


class Worker(Child[Process]):
    """A child that takes jobs. Those that it holds when it is stopped are freed at once."""

    def stop(self) -> None:
        super().stop()
        heartbeat.forget(self.role, self.name)
        try:
            recovery.release(self.name)
        except Error as error:  # then their leases lapse instead
            logger.warning("Could not free the %s jobs: %s", self.role, error)


class Supervisor(ExitStack):
    """Stops its children on leaving."""

    def __init__(self) -> None:
        super().__init__()
        self.children: list[Child] = []

    def add(self, child: Child) -> None:
        self.children.append(child)
        self.callback(child.stop)
