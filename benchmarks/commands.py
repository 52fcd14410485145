"""Timing a whole command, from the start of its process to its end."""

import os
import subprocess
import sys
import time


def run(*words: object) -> tuple[float, float]:
    """Its seconds, and its peak memory in megabytes."""
    began = time.perf_counter()
    child = subprocess.Popen([sys.executable, "main.py", *map(str, words)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"psilab {words} failed")
    return time.perf_counter() - began, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
