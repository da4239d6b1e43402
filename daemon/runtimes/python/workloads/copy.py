"""The `copy` workload: each file to a new one. The daemon checks the copies."""

import shutil

import lanes
from files import File, chunk_size_of, empty_directory, list_files, mapping_of, sync
from harness import Workload
from protocol import Message


def copy_file(source: File, path: str, chunk_size: int) -> None:
    shutil.copyfile(source.path, path)


def copy_chunks(source: File, path: str, chunk_size: int) -> None:
    with open(source.path, "rb") as reader, open(path, "wb") as writer:
        shutil.copyfileobj(reader, writer, chunk_size)


def copy_mapping(source: File, path: str, chunk_size: int) -> None:
    with open(source.path, "rb") as reader, mapping_of(reader, source.size) as mapping:
        with open(path, "wb") as writer:
            writer.write(mapping)


def create(request: Message) -> Workload:
    case, directory = request["case"], request["output_directory"]
    files = list_files(request)
    copy = {"stream": copy_chunks, "mmap": copy_mapping}.get(case["strategy"], copy_file)
    chunk_size = 65536 if case.get("chunk_size") == "auto" else chunk_size_of(case, files)
    syncs = case["fsync"] == "file"

    def perform(operation: int) -> int:
        source, path = files[operation % len(files)], f"{directory}/{operation}"
        copy(source, path, chunk_size)
        if syncs:
            with open(path, "r+b") as file:
                sync(file)
        return source.size

    workload = lanes.plan(case, perform, len(files) * case["passes"])
    workload.reset = lambda: empty_directory(directory)
    return workload
