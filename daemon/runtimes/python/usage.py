"""What the kernel has counted for this process. Figures that cannot be had are left out."""

import contextlib
import os
import re
import resource
from collections import Counter


def read_own(name: str) -> dict[str, int]:
    """In exactly one read call."""
    try:
        with open(f"/proc/self/{name}", "rb", buffering=0) as file:
            text = os.read(file.fileno(), 8192).decode("latin-1")
    except OSError:
        return {}
    return {key: int(value) for key, value in re.findall(r"^(\w+):\s*(\d+)", text, re.M)}


def cpu() -> dict[str, int]:
    usage = resource.getrusage(resource.RUSAGE_SELF)
    return {
        "user_cpu_ns": round(usage.ru_utime * 1e9),
        "system_cpu_ns": round(usage.ru_stime * 1e9),
        "minor_page_faults": usage.ru_minflt,
        "major_page_faults": usage.ru_majflt,
        "voluntary_context_switches": usage.ru_nvcsw,
        "involuntary_context_switches": usage.ru_nivcsw,
    }


def io(own_reads: int) -> dict[str, int]:
    own = read_own("io")
    return own and {
        "read_calls": own["syscr"] + own_reads,
        "write_calls": own["syscw"],
        "storage_read_bytes": own["read_bytes"],
    }


class Meter:
    """Adds what happens between each start and stop to its totals. Either may be repeated."""

    def __init__(self, totals: Counter[str]) -> None:
        self.totals = totals
        self.running = False

    def start(self) -> None:
        if not self.running:
            self.totals.subtract(io(1))
            self.totals.subtract(cpu())
        self.running = True

    def stop(self) -> None:
        if self.running:
            self.totals.update(cpu())
            self.totals.update(io(0))
        self.running = False


def memory(name: str) -> int:
    """macOS has only the peak, in bytes, so growth counts from the highest that it has been."""
    kibibytes = read_own("status").get(name)
    return kibibytes * 1024 if kibibytes else resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def reset_peak() -> None:
    """Forgets the memory that loading took, where the kernel allows."""
    with contextlib.suppress(OSError), open("/proc/self/clear_refs", "w") as file:
        file.write("5")
