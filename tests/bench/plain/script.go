// What a Go programmer would write without benchd. It is used as script.js is.
package main

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func work(name, output string, some []string) (kept [][]byte) {
	page := make([]byte, 4096)
	for i := 0; name == "large, sync" && i < 4; i++ {
		kept = append(kept, must(os.ReadFile(fmt.Sprintf("data-%d/%d", 1<<24, i))))
	}
	for i := 0; name == "tiny, sync" && i < 10000; i++ {
		must(os.ReadFile("text-12/0"))
	}
	for i := 0; name == "write, sync" && i < 1000; i++ {
		must(0, os.WriteFile(fmt.Sprintf("%s/%d", output, i), page, 0o644))
	}
	for i := 0; name == "copy, sync" && i < 1000; i++ {
		from := must(os.Open(fmt.Sprintf("data-4096/%d", i)))
		to := must(os.Create(fmt.Sprintf("%s/%d", output, i)))
		must(io.Copy(to, from))
		must(0, to.Close())
		must(0, from.Close())
	}
	for i := 0; name == "stat, sync" && i < 10000; i++ {
		must(os.Stat(some[i%100]))
	}
	return kept
}

func main() {
	name, output := os.Args[1], os.Args[2]
	var some []string
	for i := 0; i < 100; i++ {
		some = append(some, fmt.Sprintf("data-4096/%d", i))
	}
	var elapsed time.Duration
	for round := 0; round < 2; round++ {
		for _, entry := range must(os.ReadDir(output)) {
			must(0, os.Remove(output+"/"+entry.Name()))
		}
		runtime.GC()
		began := time.Now()
		work(name, output, some)
		elapsed = time.Since(began)
	}
	fmt.Println(elapsed.Nanoseconds())
}
