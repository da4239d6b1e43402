// Command benchd-go takes one sample of one case, as docs/worker-protocol.md describes.
package main

import (
	"runtime"
	"strings"
)

var workloads = map[string]func(*request) workload{
	"read":     newReading,
	"write":    newWriting,
	"copy":     newCopying,
	"metadata": newTree,
	"gzip":     newCompressing,
	"flow":     newFlow,
}

func main() {
	r := readRequest()
	result := event{}
	if r.Mode != "describe" {
		create := workloads[r.Case.Workload]
		streams := r.Case.Strategy == "stream" && r.Case.Workload == "copy"
		if create == nil || (r.Case.Strategy != "sync" && r.Case.Strategy != "threads" && !streams) {
			fail("unsupported", "the Go runner has no strategy %s for %s", r.Case.Strategy, r.Case.Workload)
		}
		result = measure(r, create(r))
	}
	version := strings.TrimPrefix(runtime.Version(), "go")
	result["event"] = "result"
	result["version"] = version
	result["versions"] = event{"go": version}
	send(result)
}
