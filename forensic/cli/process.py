"""Settings of the interpreter that suit a scan."""

import gc
import os
import sys


def tune_process() -> None:
    # Imports make most of a scan's objects, and none is garbage.
    gc.set_threshold(200_000)
    # The packet loop needs the GIL for a moment after each batch, while another thread imports.
    sys.setswitchinterval(0.0002)
    # NumPy's idle threads would spin on the cores that the scan needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Polars' allocator then shares freed memory between threads, and gives it back in time for NumPy to use.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "narenas:1,muzzy_decay_ms:0")
