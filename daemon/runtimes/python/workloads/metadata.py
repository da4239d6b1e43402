"""The `metadata` workload. docs/worker-protocol.md says where its files lie. The daemon checks what
is left on the disk, and this checks what `stat` and `list` return."""

import os

import lanes
from content import content
from files import File, RandomData, sync
from harness import Tally, Workload
from protocol import Message, fail


class Tree:
    def __init__(self, request: Message) -> None:
        case = request["case"]
        sizes, copies = case["file_sizes"], case["copies"]
        self.operation: str = case["operation"]
        self.only_looks = self.operation in ("stat", "list")
        self.rounds: int = case["passes"] if self.only_looks else 1
        self.syncs = case.get("fsync") == "file"
        self.checking = request["mode"] == "check"
        self.folders = [f"{request['output_directory']}/{i}" for i in range(case["directories"])]
        self.files = [
            File(f"{self.folders[i % len(self.folders)]}/{i}", sizes[i // copies % len(sizes)])
            for i in range(len(sizes) * copies * case["passes"] // self.rounds)
        ]
        self.data = RandomData(max(sizes))
        self.listings: list[list[str]] = []
        self.changed = False

    def make(self, index: int) -> int:
        """Working out the real content would cost more than writing it, so only the check does."""
        path, size = self.files[index]
        with open(path, "wb") as file:
            file.write(content(size, index) if self.checking else self.data.view(index, size))
            if self.syncs:
                sync(file)
        return index

    def reset(self) -> None:
        for index, (path, _) in enumerate(self.files if self.changed else []):
            if self.operation == "create":
                os.unlink(path)
            elif self.operation == "rename":
                os.rename(f"{path}.renamed", path)
            else:
                self.make(index)
        self.changed = not self.only_looks

    def settle(self, tally: Tally, indexes: list[int]) -> None:
        if self.operation == "list":
            indexes = [int(name) for names in self.listings for name in names]
            self.listings.clear()
        if sum(indexes) != self.rounds * sum(range(len(self.files))):
            fail("verification failed: some files were missed, or met twice")
        if self.operation == "create":
            tally.bytes += sum(self.files[index].size for index in indexes)
        tally.operations += len(indexes)
        tally.counters["io_operations"] += len(indexes)


def operation_on(tree: Tree) -> lanes.Operation:
    files, count = tree.files, len(tree.files)

    def stat(task: int) -> int:
        path, size = files[task % count]
        if os.stat(path).st_size != size:
            fail(f"verification failed: stat gave the wrong size for {path}")
        return task % count

    def list_folder(task: int) -> int:
        tree.listings.append(os.listdir(tree.folders[task % len(tree.folders)]))
        return task

    def rename(index: int) -> int:
        os.rename(files[index].path, f"{files[index].path}.renamed")
        return index

    def delete(index: int) -> int:
        os.unlink(files[index].path)
        return index

    others: dict[str, lanes.Operation] = {
        "stat": stat,
        "list": list_folder,
        "rename": rename,
        "delete": delete,
    }
    return others.get(tree.operation, tree.make)


def create(request: Message) -> Workload:
    tree = Tree(request)
    for folder in tree.folders:
        os.mkdir(folder)
    for index in range(0 if tree.operation == "create" else len(tree.files)):
        tree.make(index)
    tasks = len(tree.folders) if tree.operation == "list" else len(tree.files)
    workload = lanes.plan(request["case"], operation_on(tree), tasks * tree.rounds)
    workload.reset = tree.reset
    workload.settle = tree.settle
    return workload
