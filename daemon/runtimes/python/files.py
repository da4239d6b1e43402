"""The files of a request, and what the workloads that make files share."""

import fcntl
import mmap
import os
from contextlib import AbstractContextManager, nullcontext
from typing import BinaryIO, NamedTuple, Union

from protocol import Message

SPARE_BYTES = 1 << 20
# A multiple of a cache line, and of no page.
STRIDE = 4096 + 64


class File(NamedTuple):
    path: str
    size: int


def list_files(request: Message) -> list[File]:
    return [
        File(f"{group['directory']}/{index}", group["size"])
        for group in request["file_groups"]
        for index in range(group["first"], group["first"] + group["count"])
    ]


def chunk_size_of(case: Message, files: list[File]) -> int:
    largest = max(1, *(file.size for file in files))
    asked = case.get("chunk_size")
    return min(asked, largest) if isinstance(asked, int) else largest


def mapping_of(file: BinaryIO, size: int) -> AbstractContextManager[Union[mmap.mmap, bytes]]:
    """An empty file cannot be mapped."""
    if not size:
        return nullcontext(b"")
    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


class RandomData:
    """Made off the clock. Each number gets another view of it, so that a file system finds little
    to compress or to share."""

    def __init__(self, longest: int) -> None:
        self.data = os.urandom(longest + SPARE_BYTES)

    def view(self, number: int, length: int) -> memoryview:
        start = number * STRIDE % SPARE_BYTES
        # Free-threaded builds fail when threads slice one shared view.
        return memoryview(self.data)[start : start + length]


def sync(file: BinaryIO) -> None:
    file.flush()
    # On macOS, only this call empties the drive's cache, as the other runtimes do by themselves.
    full_sync = getattr(fcntl, "F_FULLFSYNC", None)
    if full_sync:
        fcntl.fcntl(file, full_sync)
    else:
        os.fsync(file.fileno())


def empty_directory(directory: str) -> None:
    for name in os.listdir(directory):
        os.unlink(f"{directory}/{name}")
