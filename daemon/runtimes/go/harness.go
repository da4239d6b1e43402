package main

// Warm-up, clock and counters, the same for every workload.

import (
	"runtime"
	"time"
)

// Short iterations go without a collection between them: they repeat by the thousand.
const worthCollecting = 10 * time.Millisecond

// After a shorter iteration, reading the counters would add more to them than the little that
// happens off the clock.
const worthStoppingCounters = 50 * time.Microsecond

type tally struct {
	iterations, bytes, operations int64
	elapsed                       time.Duration
	counters                      counters
	concurrency                   int
	warnings                      []string
}

type workload interface {
	iterate(warming bool)
	// settle runs off the clock, after each iteration: it checks, counts and lets go.
	settle(t *tally)
}

type resetter interface {
	// reset runs off the clock, before each iteration.
	reset()
}

func repeat(w workload, p *probe, warming bool, isEnough func(t *tally) bool) *tally {
	t := &tally{counters: counters{}}
	m := meter{totals: t.counters}
	for elapsed := time.Duration(0); !isEnough(t); t.iterations++ {
		if elapsed > worthCollecting {
			runtime.GC()
		}
		if r, ok := w.(resetter); ok {
			m.stop()
			r.reset()
		}
		m.start()
		p.setRunning(true)
		began := now()
		w.iterate(warming)
		elapsed = now().Sub(began)
		p.setRunning(false)
		if elapsed > worthStoppingCounters {
			m.stop()
		}
		t.elapsed += elapsed
		w.settle(t)
	}
	m.stop()
	return t
}

func measure(r *request, w workload) event {
	runtime.GC()
	resetPeak()
	residentBefore := memory("VmRSS")

	until := now().Add(time.Duration(r.WarmupNs))
	repeat(w, nil, true, func(t *tally) bool {
		return t.iterations >= r.WarmupIterations && !now().Before(until)
	})
	runtime.GC()
	if r.Pause {
		pause()
	}
	var p *probe
	if r.Case.LoopDelay {
		p = startProbe()
	}
	t := repeat(w, p, false, func(t *tally) bool {
		return t.iterations >= larger(1, r.Iterations) && t.elapsed.Nanoseconds() >= r.MinDurationNs
	})

	peak := memory("VmHWM")
	return event{
		"verified":             r.Mode == "check",
		"iterations":           t.iterations,
		"elapsed_ns":           t.elapsed.Nanoseconds(),
		"bytes":                t.bytes,
		"operations":           t.operations,
		"counters":             t.counters,
		"peak_rss_bytes":       peak,
		"rss_growth_bytes":     larger(0, peak-residentBefore),
		"concurrency_reached":  t.concurrency,
		"loop_delay_histogram": p.histogram(),
		"warnings":             t.warnings,
	}
}

func larger(a, b int64) int64 {
	if a > b {
		return a
	}
	return b
}

func smaller(a, b int64) int64 {
	if a < b {
		return a
	}
	return b
}
