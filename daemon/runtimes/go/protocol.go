package main

// The runner's end of docs/worker-protocol.md.

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"sync"
)

const protocolVersion = 1

// countOrWord is a setting that is a number or a keyword, such as a chunk size.
type countOrWord struct {
	count int64
	word  string
}

func (c *countOrWord) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &c.word)
	}
	return json.Unmarshal(data, &c.count)
}

type settings struct {
	Workload    string
	Strategy    string
	Passes      int64
	Concurrency countOrWord
	ChunkSize   countOrWord `json:"chunk_size"`
	Buffer      string
	Encoding    string
	Level       int
	Executions  int
	Steps       int
	Fsync       string
	Operation   string
	Directories int64
	Copies      int64
	FileSizes   []int64 `json:"file_sizes"`
	LoopDelay   bool    `json:"loop_delay"`
}

type fileGroup struct {
	Directory          string
	Size, First, Count int64
}

type file struct {
	Path  string
	Size  int64
	index int64
}

type request struct {
	Protocol         int
	Mode             string
	Case             settings
	FileGroups       []fileGroup `json:"file_groups"`
	Files            []file
	OutputDirectory  string `json:"output_directory"`
	IODelayNs        int64  `json:"io_delay_ns"`
	WarmupIterations int64  `json:"warmup_iterations"`
	WarmupNs         int64  `json:"warmup_ns"`
	Iterations       int64
	MinDurationNs    int64 `json:"min_duration_ns"`
	Pause            bool
}

// testFiles lists the files of the request's groups, and gives the size of a chunk of theirs.
func (r *request) testFiles() (files []file, chunkSize int64) {
	chunkSize = 1
	for _, group := range r.FileGroups {
		chunkSize = larger(chunkSize, group.Size)
		for index := group.First; index < group.First+group.Count; index++ {
			files = append(files, file{fmt.Sprintf("%s/%d", group.Directory, index), group.Size, index})
		}
	}
	if r.Case.ChunkSize.count > 0 {
		chunkSize = smaller(chunkSize, r.Case.ChunkSize.count)
	}
	return files, chunkSize
}

type event map[string]any

var input = bufio.NewReader(os.Stdin)

func readRequest() *request {
	line, err := input.ReadBytes('\n')
	must(err)
	var r request
	must(json.Unmarshal(line, &r))
	if r.Protocol != protocolVersion {
		fail("failed", "expected a request of worker protocol %d", protocolVersion)
	}
	return &r
}

func send(e event) {
	if json.NewEncoder(os.Stdout).Encode(e) != nil {
		os.Exit(1)
	}
}

// pause says that the timed part is next, and waits until the daemon has prepared the cache.
func pause() {
	send(event{"event": "ready"})
	_, err := input.ReadBytes('\n')
	must(err)
}

// Never unlocked: the first goroutine to fail has the last word.
var lastWord sync.Mutex

func fail(state, format string, arguments ...any) {
	lastWord.Lock()
	send(event{"event": "error", "state": state, "message": fmt.Sprintf(format, arguments...)})
	os.Exit(1)
}

func must(err error) {
	if err == nil {
		return
	}
	if limit := descriptorLimit(err); limit > 0 {
		fail("failed", "past the descriptor limit of %d open files; lower concurrency, or raise "+
			"the limit (ulimit -Hn, LimitNOFILE)", limit)
	}
	fail("failed", "%v", err)
}
