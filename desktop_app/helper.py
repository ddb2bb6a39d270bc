"""Spawned processes for decoders, which hold the GIL and may abort on a damaged file."""

import os
import sys
from concurrent.futures import Executor
from threading import Lock

_PROCESSES = 2


class HelperProcesses:
    """They start when first needed, and again after a crash."""

    def __init__(self) -> None:
        self._pool: Executor | None = None
        self._lock = Lock()

    def __call__(self) -> Executor:
        from concurrent.futures import ProcessPoolExecutor
        from multiprocessing import get_context

        with self._lock:
            if self._pool is None or getattr(self._pool, "_broken", False):
                self._pool = ProcessPoolExecutor(_PROCESSES, get_context("spawn"), _follow_parent)
            return self._pool

    def stop(self) -> None:
        with self._lock:
            pool, self._pool = self._pool, None
        if pool:
            pool.shutdown(cancel_futures=True)


def yield_to_the_window() -> None:
    """Lower this thread's priority on Linux, where Qt's own thread priorities do nothing."""
    if sys.platform == "linux":
        os.nice(5)


def _follow_parent() -> None:
    """Leave Ctrl+C to the parent, and end with it even if it is killed."""
    import signal
    from multiprocessing import parent_process
    from threading import Thread

    def wait() -> None:
        parent = parent_process()
        assert parent
        parent.join()
        os._exit(1)

    yield_to_the_window()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=wait, daemon=True).start()


HELPER = HelperProcesses()
