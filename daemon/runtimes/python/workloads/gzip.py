"""The `gzip` workload: each file to a .gz of its own. The daemon checks the output."""

import gzip

import lanes
from files import File, empty_directory, mapping_of
from harness import Workload
from protocol import Message


def compress_file(source: File, path: str, level: int) -> int:
    with open(source.path, "rb") as reader, open(path, "wb") as writer:
        data = reader.read()
        writer.write(gzip.compress(data, level))
    return len(data)


def compress_mapping(source: File, path: str, level: int) -> int:
    with open(source.path, "rb") as reader, mapping_of(reader, source.size) as mapping:
        with open(path, "wb") as writer:
            writer.write(gzip.compress(mapping, level))
        return len(mapping)


def create(request: Message) -> Workload:
    case, directory = request["case"], request["output_directory"]
    files = [File(file["path"], file["size"]) for file in request["files"]]
    compress = compress_mapping if case["strategy"] == "mmap" else compress_file
    workload = lanes.plan(
        case,
        lambda n: compress(files[n % len(files)], f"{directory}/{n}.gz", case["level"]),
        len(files) * case["passes"],
    )
    workload.reset = lambda: empty_directory(directory)
    return workload
