"""Pools of fresh processes that end with the one that made them."""

import atexit
import ctypes
import gc
import multiprocessing
import os
import sys
import threading
from concurrent.futures import ProcessPoolExecutor

START = "spawn"
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_MMAP_MAX = -1, -3, -4


def cores() -> int:
    """Return how many processors this process may use."""
    return os.process_cpu_count() or 1


def _skip_last_collection() -> None:
    # Triton, which training loads, would report each object that is left as a leak.
    if "triton" not in sys.modules:
        gc.freeze()


def collect_seldom() -> None:
    """Looking for cycles among what torch and Django load takes a third of their import."""
    gc.set_threshold(50_000)
    atexit.register(_skip_last_collection)


def tune_malloc(setting: int, value: int) -> None:
    """Only glibc has these settings."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(setting, value)


def _begin() -> None:
    collect_seldom()

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def pool(size: int) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(size, multiprocessing.get_context(START), _begin)
