package main

// The flow workload: chains of dependent waits, each in a goroutine or one after another.

import (
	"sync"
	"sync/atomic"
	"time"
)

const mostWarmupExecutions = 350

type flow struct {
	settings
	delay                          time.Duration
	started                        int
	completed, completedSteps, sum atomic.Int64
}

func newFlow(r *request) workload {
	return &flow{settings: r.Case, delay: time.Duration(r.IODelayNs)}
}

func work(value uint32) uint32 {
	return (value*1103515245 + 12345) & 0x3FFFFFFF
}

func (w *flow) wait(value uint32) uint32 {
	time.Sleep(w.delay)
	return value ^ 1
}

func (w *flow) execute(id int) {
	value, steps := uint32(id), 0
	for ; steps < w.Steps; steps++ {
		value = w.wait(work(value))
	}
	w.sum.Add(int64(value))
	w.completedSteps.Add(int64(steps))
	w.completed.Add(1)
}

func (w *flow) iterate(warming bool) {
	w.started = w.Executions
	if warming && w.started > mostWarmupExecutions {
		w.started = mostWarmupExecutions
	}
	var group sync.WaitGroup
	for id := 0; id < w.started; id++ {
		if w.Strategy == "sync" {
			w.execute(id)
			continue
		}
		group.Add(1)
		go func(id int) {
			defer group.Done()
			w.execute(id)
		}(id)
	}
	group.Wait()
}

func (w *flow) settle(t *tally) {
	balance := w.sum.Swap(0)
	for id := 0; id < w.started; id++ {
		value := uint32(id)
		for step := 0; step < w.Steps; step++ {
			value = work(value) ^ 1
		}
		balance -= int64(value)
	}
	if balance != 0 {
		fail("failed", "verification failed: an execution ended with the wrong value")
	}
	t.operations += w.completed.Swap(0)
	t.counters["completed_steps"] += w.completedSteps.Swap(0)
	t.concurrency = w.started
	if w.Strategy == "sync" {
		t.concurrency = 1
	}
}
