package main

// What the system has counted for this process. The files system_*.go get the figures.

type counters map[string]int64

// meter adds what happens between each start and stop to its totals. Either may be repeated.
type meter struct {
	totals  counters
	running bool
}

func (m *meter) start() {
	if !m.running {
		m.totals.addIO(-1, 1)
		m.totals.addCPU(-1)
	}
	m.running = true
}

func (m *meter) stop() {
	if m.running {
		m.totals.addCPU(1)
		m.totals.addIO(1, 0)
	}
	m.running = false
}
