"""The Python runner: takes one sample of one case, as docs/worker-protocol.md describes."""

import sys

if sys.version_info < (3, 9):
    sys.exit("benchd needs Python 3.9 or later; add one with --runtime NAME=PATH")

import importlib
import zlib

import protocol


def describe() -> protocol.Message:
    version = sys.version.split()[0]
    if sys.implementation.name != "cpython":
        version += f" {sys.implementation.name}"
    if "t" in getattr(sys, "abiflags", ""):
        version += " free-threaded"
    versions = {"python": version, "zlib": zlib.ZLIB_RUNTIME_VERSION}
    return {"event": "result", "kind": "python", "version": version, "versions": versions}


def main() -> None:
    request = protocol.read_request()
    result = describe()
    if request["mode"] != "describe":
        harness = importlib.import_module("harness")
        workload = importlib.import_module(f"workloads.{request['case']['workload']}")
        result.update(harness.measure(request, workload.create(request)))
    protocol.finish(result)


try:
    main()
except Exception as error:
    protocol.fail_with(error)
