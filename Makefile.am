AM_CPPFLAGS = -include config.h -I$(srcdir)/daemon -DPKGLIBEXECDIR='"$(pkglibexecdir)"' \
	$(COMMON_CFLAGS) $(SERVICE_CFLAGS) $(DEFLATE_CFLAGS) $(URING_CFLAGS) $(CMOCKA_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wvla -Wno-unknown-warning-option -Wno-format-truncation $(WERROR)
ARFLAGS = cr

bin_PROGRAMS = benchd
pkglibexec_PROGRAMS = benchd-worker
noinst_PROGRAMS = benchd-generate
noinst_LIBRARIES = libbase.a libservice.a libworker.a

benchd_SOURCES = daemon/main.c
benchd_LDADD = libservice.a libbase.a $(SERVICE_LIBS) $(COMMON_LIBS) -lm
benchd_generate_SOURCES = daemon/spec/generate.c
benchd_generate_LDADD = $(benchd_LDADD)
benchd_worker_SOURCES = daemon/worker/registry.c
benchd_worker_LDADD = libworker.a libbase.a $(DEFLATE_LIBS) $(URING_LIBS) $(COMMON_LIBS) -lm

libbase_a_SOURCES = \
	daemon/base/alloc.c daemon/base/alloc.h \
	daemon/base/assets.h \
	daemon/base/clock.h \
	daemon/base/command.c daemon/base/command.h \
	daemon/base/content.c daemon/base/content.h \
	daemon/base/encoding.c daemon/base/encoding.h \
	daemon/base/error.c daemon/base/error.h \
	daemon/base/files.c daemon/base/files.h \
	daemon/base/halt.c daemon/base/halt.h \
	daemon/base/histogram.c daemon/base/histogram.h \
	daemon/base/json.c daemon/base/json.h \
	daemon/base/log.c daemon/base/log.h \
	daemon/base/moment.c daemon/base/moment.h \
	daemon/base/numbers.h \
	daemon/base/process.c daemon/base/process.h \
	daemon/base/random.c daemon/base/random.h \
	daemon/base/secret.c daemon/base/secret.h \
	daemon/base/shape.c daemon/base/shape.h \
	daemon/base/suggest.c daemon/base/suggest.h \
	daemon/base/supervisor.c daemon/base/supervisor.h \
	daemon/base/text.c daemon/base/text.h \
	daemon/base/ticker.c daemon/base/ticker.h \
	daemon/base/units.c daemon/base/units.h \
	daemon/base/utf8.c daemon/base/utf8.h

libservice_a_SOURCES = \
	daemon/backup.c daemon/backup.h \
	daemon/hub.c daemon/hub.h \
	daemon/options.c daemon/options.h \
	daemon/preflight.c daemon/preflight.h \
	daemon/station.c daemon/station.h \
	daemon/agent/agent.c daemon/agent/agent.h \
	daemon/agent/courier.c daemon/agent/courier.h \
	daemon/agent/orders.c daemon/agent/orders.h \
	daemon/agent/protocol.h \
	daemon/agent/spool.c daemon/agent/spool.h \
	daemon/agent/uplink.c daemon/agent/uplink.h \
	daemon/analysis/blanks.c daemon/analysis/blanks.h \
	daemon/analysis/claims.c daemon/analysis/claims.h \
	daemon/analysis/comparison.c daemon/analysis/comparison.h \
	daemon/analysis/contrast.c daemon/analysis/contrast.h \
	daemon/analysis/counters.c daemon/analysis/counters.h \
	daemon/analysis/differences.c daemon/analysis/differences.h \
	daemon/analysis/explanation.c daemon/analysis/explanation.h \
	daemon/analysis/inquiry.c daemon/analysis/inquiry.h \
	daemon/analysis/matrix.c daemon/analysis/matrix.h \
	daemon/analysis/pairing.c daemon/analysis/pairing.h \
	daemon/analysis/ranking.c daemon/analysis/ranking.h \
	daemon/analysis/shares.c daemon/analysis/shares.h \
	daemon/api/agents.c \
	daemon/api/alerts.c \
	daemon/api/api.c daemon/api/api.h \
	daemon/api/baselines.c \
	daemon/api/call.c daemon/api/call.h \
	daemon/api/catalog.c \
	daemon/api/changes.c \
	daemon/api/compare.c \
	daemon/api/downloads.c \
	daemon/api/events.c \
	daemon/api/explain.c \
	daemon/api/format.c daemon/api/format.h \
	daemon/api/health.c \
	daemon/api/imports.c \
	daemon/api/job_view.c daemon/api/job_view.h \
	daemon/api/jobs.c \
	daemon/api/machines.c \
	daemon/api/matrix.c \
	daemon/api/metrics.c \
	daemon/api/openapi.c \
	daemon/api/presets.c \
	daemon/api/route_table.c \
	daemon/api/routes.c daemon/api/routes.h \
	daemon/api/runs.c \
	daemon/api/schedules.c \
	daemon/api/selector.c daemon/api/selector.h \
	daemon/api/series.c \
	daemon/api/service.h \
	daemon/executor/cache.c daemon/executor/cache.h \
	daemon/executor/child.c daemon/executor/child.h \
	daemon/executor/corpus.c daemon/executor/corpus.h \
	daemon/executor/dataset.c daemon/executor/dataset.h \
	daemon/executor/executor.c daemon/executor/executor.h \
	daemon/executor/fit.c daemon/executor/fit.h \
	daemon/executor/forecast.c daemon/executor/forecast.h \
	daemon/executor/gzip_check.c daemon/executor/gzip_check.h \
	daemon/executor/host.c daemon/executor/host.h \
	daemon/executor/needs.c daemon/executor/needs.h \
	daemon/executor/noise.c daemon/executor/noise.h \
	daemon/executor/run.c daemon/executor/run.h \
	daemon/executor/runtimes.c daemon/executor/runtimes.h \
	daemon/executor/sampler.c daemon/executor/sampler.h \
	daemon/executor/shelf.c daemon/executor/shelf.h \
	daemon/executor/site_corpus.c daemon/executor/site_corpus.h \
	daemon/executor/stock.c daemon/executor/stock.h \
	daemon/formats/alert_text.c daemon/formats/alert_text.h \
	daemon/formats/claims_text.c daemon/formats/claims_text.h \
	daemon/formats/comparison_table.c daemon/formats/comparison_table.h \
	daemon/formats/csv.c daemon/formats/csv.h \
	daemon/formats/go_format.c daemon/formats/go_format.h \
	daemon/formats/job_text.c daemon/formats/job_text.h \
	daemon/formats/list_text.c daemon/formats/list_text.h \
	daemon/formats/markdown.c daemon/formats/markdown.h \
	daemon/formats/matrix_table.c daemon/formats/matrix_table.h \
	daemon/formats/progress_text.c daemon/formats/progress_text.h \
	daemon/formats/prometheus.c daemon/formats/prometheus.h \
	daemon/formats/ranking_text.c daemon/formats/ranking_text.h \
	daemon/formats/report.c daemon/formats/report.h \
	daemon/formats/run_rows.c daemon/formats/run_rows.h \
	daemon/formats/table.c daemon/formats/table.h \
	daemon/http/access.c daemon/http/access.h \
	daemon/http/client.c daemon/http/client.h \
	daemon/http/crowd.c daemon/http/crowd.h \
	daemon/http/delivery.c daemon/http/delivery.h \
	daemon/http/intake.c daemon/http/intake.h \
	daemon/http/listener.c daemon/http/listener.h \
	daemon/http/message.c daemon/http/message.h \
	daemon/http/server.c daemon/http/server.h \
	daemon/http/site.c daemon/http/site.h \
	daemon/http/tokens.c daemon/http/tokens.h \
	daemon/http/upload.c daemon/http/upload.h \
	daemon/imports/completion.c daemon/imports/completion.h \
	daemon/imports/fio.c \
	daemon/imports/go_test.c \
	daemon/imports/google_benchmark.c \
	daemon/imports/hyperfine.c \
	daemon/imports/import.c daemon/imports/import.h \
	daemon/imports/outline.c daemon/imports/outline.h \
	daemon/imports/reading.c daemon/imports/reading.h \
	daemon/imports/vitest.c \
	daemon/jobs/allocator.c daemon/jobs/allocator.h \
	daemon/jobs/cron.c daemon/jobs/cron.h \
	daemon/jobs/dispatcher.c daemon/jobs/dispatcher.h \
	daemon/jobs/handover.c daemon/jobs/handover.h \
	daemon/jobs/hello.c daemon/jobs/hello.h \
	daemon/jobs/lab.h \
	daemon/jobs/matchmaker.c daemon/jobs/matchmaker.h \
	daemon/jobs/notifier.c daemon/jobs/notifier.h \
	daemon/jobs/pool.c daemon/jobs/pool.h \
	daemon/jobs/roster.c daemon/jobs/roster.h \
	daemon/jobs/routing.c daemon/jobs/routing.h \
	daemon/jobs/scheduler.c daemon/jobs/scheduler.h \
	daemon/jobs/submission.c daemon/jobs/submission.h \
	daemon/jobs/timing.c daemon/jobs/timing.h \
	daemon/jobs/unpacking.c daemon/jobs/unpacking.h \
	daemon/lab/activity.c daemon/lab/activity.h \
	daemon/lab/disk.c daemon/lab/disk.h \
	daemon/lab/host_lock.c daemon/lab/host_lock.h \
	daemon/lab/machine.c daemon/lab/machine.h \
	daemon/lab/memory.c daemon/lab/memory.h \
	daemon/lab/slurm.c daemon/lab/slurm.h \
	daemon/spec/describe.c daemon/spec/describe.h \
	daemon/spec/document.c daemon/spec/document.h \
	daemon/spec/expand.c daemon/spec/expand.h \
	daemon/spec/expect.c daemon/spec/expect.h \
	daemon/spec/naming.c daemon/spec/naming.h \
	daemon/spec/native_strategies.def \
	daemon/spec/presets.c daemon/spec/presets.h \
	daemon/spec/rules.c daemon/spec/rules.h \
	daemon/spec/settings.c daemon/spec/settings.h \
	daemon/spec/spec.c daemon/spec/spec.h \
	daemon/spec/strategies.c daemon/spec/strategies.h \
	daemon/spec/value.c daemon/spec/value.h \
	daemon/stats/change_points.c daemon/stats/change_points.h \
	daemon/stats/disturbance.c daemon/stats/disturbance.h \
	daemon/stats/metric.c daemon/stats/metric.h \
	daemon/stats/rank_test.c daemon/stats/rank_test.h \
	daemon/stats/ratio.c daemon/stats/ratio.h \
	daemon/stats/samples.c daemon/stats/samples.h \
	daemon/stats/student.c daemon/stats/student.h \
	daemon/stats/summary.c daemon/stats/summary.h \
	daemon/store/alerts.c daemon/store/alerts.h \
	daemon/store/allocations.c daemon/store/allocations.h \
	daemon/store/archive.c daemon/store/archive.h \
	daemon/store/backlog.c daemon/store/backlog.h \
	daemon/store/backup.c daemon/store/backup.h \
	daemon/store/baselines.c daemon/store/baselines.h \
	daemon/store/blocks.c daemon/store/blocks.h \
	daemon/store/changes.c daemon/store/changes.h \
	daemon/store/claims.c daemon/store/claims.h \
	daemon/store/db.c daemon/store/db.h \
	daemon/store/enrolment.c daemon/store/enrolment.h \
	daemon/store/gauges.c daemon/store/gauges.h \
	daemon/store/history.c daemon/store/history.h \
	daemon/store/imports.c daemon/store/imports.h \
	daemon/store/inspection.c daemon/store/inspection.h \
	daemon/store/jobs.c daemon/store/jobs.h \
	daemon/store/machines.c daemon/store/machines.h \
	daemon/store/migrate.c daemon/store/migrate.h \
	daemon/store/page.c daemon/store/page.h \
	daemon/store/points.c daemon/store/points.h \
	daemon/store/queue.c daemon/store/queue.h \
	daemon/store/removal.c daemon/store/removal.h \
	daemon/store/restoration.c \
	daemon/store/runs.c daemon/store/runs.h \
	daemon/store/schedules.c daemon/store/schedules.h \
	daemon/store/selection.c daemon/store/selection.h \
	daemon/store/series.c daemon/store/series.h \
	daemon/store/store.c daemon/store/store.h
nodist_libservice_a_SOURCES = assets.c

libworker_a_SOURCES = \
	daemon/worker/buffer.c daemon/worker/buffer.h \
	daemon/worker/crew.c daemon/worker/crew.h \
	daemon/worker/harness.c daemon/worker/harness.h \
	daemon/worker/latency.c daemon/worker/latency.h \
	daemon/worker/loop.c daemon/worker/loop.h \
	daemon/worker/main.c \
	daemon/worker/protocol.c daemon/worker/protocol.h \
	daemon/worker/registry.h \
	daemon/worker/ring.c daemon/worker/ring.h \
	daemon/worker/usage.c daemon/worker/usage.h \
	daemon/worker/work.c daemon/worker/work.h \
	daemon/worker/disk/async.c \
	daemon/worker/disk/batch.c daemon/worker/disk/batch.h \
	daemon/worker/disk/blocking.c daemon/worker/disk/blocking.h \
	daemon/worker/disk/io_uring.c \
	daemon/worker/disk/manner.c daemon/worker/disk/manner.h \
	daemon/worker/disk/mmap.c \
	daemon/worker/disk/order.h \
	daemon/worker/disk/pooled.c daemon/worker/disk/pooled.h \
	daemon/worker/disk/proof.c daemon/worker/disk/proof.h \
	daemon/worker/disk/split.c daemon/worker/disk/split.h \
	daemon/worker/disk/stream.c \
	daemon/worker/disk/sync.c \
	daemon/worker/disk/threads.c \
	daemon/worker/disk/transfer.c daemon/worker/disk/transfer.h \
	daemon/worker/disk/tuned.c \
	daemon/worker/flow/callback.c \
	daemon/worker/flow/chain.c daemon/worker/flow/chain.h \
	daemon/worker/flow/tuned.c \
	daemon/worker/gzip/async.c \
	daemon/worker/gzip/codec.c daemon/worker/gzip/codec.h \
	daemon/worker/gzip/packing.c daemon/worker/gzip/packing.h \
	daemon/worker/gzip/pooled.c daemon/worker/gzip/pooled.h \
	daemon/worker/gzip/stream.c \
	daemon/worker/gzip/sync.c \
	daemon/worker/gzip/threads.c \
	daemon/worker/gzip/tuned.c

# Compiled into the daemon.
ASSETS = \
	schema/migrations/0001_jobs_and_runs.sql \
	schema/migrations/0002_lab.sql \
	schema/migrations/0003_long_histories.sql \
	schema/migrations/0004_searches_and_imports.sql \
	schema/openapi.json \
	schema/presets/async-patterns.json \
	schema/presets/disk.json \
	schema/presets/gzip-site.json \
	schema/presets/large-files.json \
	schema/presets/quick.json \
	schema/presets/repeat-read.json \
	schema/presets/small-files.json \
	web/api.js \
	web/components/claims.js \
	web/components/controls.js \
	web/components/dom.js \
	web/components/explanation.js \
	web/components/figures.js \
	web/components/history-chart.js \
	web/components/job-charts.js \
	web/components/lists.js \
	web/components/matrix.js \
	web/components/plot.js \
	web/components/progress.js \
	web/components/ranking.js \
	web/components/run-picker.js \
	web/components/series-panel.js \
	web/components/spec-form.js \
	web/components/strip.js \
	web/components/table.js \
	web/components/theme.js \
	web/icon.svg \
	web/index.html \
	web/lib/address.js \
	web/lib/format.js \
	web/lib/scales.js \
	web/lib/spec.js \
	web/lib/sweeps.js \
	web/live.js \
	web/main.js \
	web/styles/base.css \
	web/styles/charts.css \
	web/styles/controls.css \
	web/styles/data.css \
	web/vendor/uplot/LICENSE \
	web/vendor/uplot/uPlot.esm.js \
	web/vendor/uplot/uPlot.min.css \
	web/views/compare.js \
	web/views/history.js \
	web/views/job.js \
	web/views/jobs.js \
	web/views/machine.js \
	web/views/machines.js \
	web/views/new-job.js \
	web/views/overview.js \
	web/views/run.js \
	web/views/schedules.js \
	web/views/sign-in.js

assets.c: $(ASSETS) daemon/embed.sh Makefile
	$(AM_V_GEN)$(SHELL) $(srcdir)/daemon/embed.sh $(srcdir) $(ASSETS) >$@.new && mv $@.new $@

NODE_RUNNER = \
	daemon/runtimes/node/.npmrc \
	daemon/runtimes/node/package-lock.json \
	daemon/runtimes/node/package.json \
	daemon/runtimes/node/availability.js \
	daemon/runtimes/node/flow/index.js \
	daemon/runtimes/node/flow/patterns/async.js \
	daemon/runtimes/node/flow/patterns/callback.js \
	daemon/runtimes/node/flow/patterns/lib-async.js \
	daemon/runtimes/node/flow/patterns/lib-baconjs.js \
	daemon/runtimes/node/flow/patterns/lib-bluebird-generators.js \
	daemon/runtimes/node/flow/patterns/lib-bluebird.js \
	daemon/runtimes/node/flow/patterns/lib-co.js \
	daemon/runtimes/node/flow/patterns/lib-davy.js \
	daemon/runtimes/node/flow/patterns/lib-deferred.js \
	daemon/runtimes/node/flow/patterns/lib-highland.js \
	daemon/runtimes/node/flow/patterns/lib-kefir.js \
	daemon/runtimes/node/flow/patterns/lib-kew.js \
	daemon/runtimes/node/flow/patterns/lib-lie.js \
	daemon/runtimes/node/flow/patterns/lib-neo-async.js \
	daemon/runtimes/node/flow/patterns/lib-promise.js \
	daemon/runtimes/node/flow/patterns/lib-q.js \
	daemon/runtimes/node/flow/patterns/lib-rsvp.js \
	daemon/runtimes/node/flow/patterns/lib-rx.js \
	daemon/runtimes/node/flow/patterns/lib-streamline-callbacks.js \
	daemon/runtimes/node/flow/patterns/lib-streamline-generators.js \
	daemon/runtimes/node/flow/patterns/lib-vow.js \
	daemon/runtimes/node/flow/patterns/lib-when.js \
	daemon/runtimes/node/flow/patterns/promise.js \
	daemon/runtimes/node/flow/patterns/shared/chain.js \
	daemon/runtimes/node/flow/patterns/shared/flat-map.js \
	daemon/runtimes/node/flow/patterns/shared/promisify.js \
	daemon/runtimes/node/flow/patterns/shared/streamline.js \
	daemon/runtimes/node/flow/patterns/shared/waterfall.js \
	daemon/runtimes/node/flow/service.js \
	daemon/runtimes/node/gzip/index.js \
	daemon/runtimes/node/gzip/strategies/async.js \
	daemon/runtimes/node/gzip/strategies/stream.js \
	daemon/runtimes/node/gzip/strategies/sync.js \
	daemon/runtimes/node/harness.js \
	daemon/runtimes/node/lanes.js \
	daemon/runtimes/node/main.js \
	daemon/runtimes/node/protocol.js \
	daemon/runtimes/node/read/content.js \
	daemon/runtimes/node/read/index.js \
	daemon/runtimes/node/read/strategies/async.js \
	daemon/runtimes/node/read/strategies/callback.js \
	daemon/runtimes/node/read/strategies/promise.js \
	daemon/runtimes/node/read/strategies/stream.js \
	daemon/runtimes/node/read/strategies/sync.js \
	daemon/runtimes/node/read/transfer.js \
	daemon/runtimes/node/round-trips.js \
	daemon/runtimes/node/stalls.js \
	daemon/runtimes/node/usage.js

GO_RUNNER = \
	daemon/runtimes/go/content.go \
	daemon/runtimes/go/flow.go \
	daemon/runtimes/go/go.mod \
	daemon/runtimes/go/gzip.go \
	daemon/runtimes/go/harness.go \
	daemon/runtimes/go/lanes.go \
	daemon/runtimes/go/main.go \
	daemon/runtimes/go/protocol.go \
	daemon/runtimes/go/read.go \
	daemon/runtimes/go/usage.go

# The daemon looks for its runners beside benchd-worker.
all-local:
	test -e node || $(LN_S) $(abs_srcdir)/daemon/runtimes/node node

# One that was edited is neither replaced nor removed.
CONFIGURATION = $(DESTDIR)$(sysconfdir)/benchd/benchd.conf
SYSTEM_USER = $(DESTDIR)$(prefix)/lib/sysusers.d/benchd.conf

install-data-local:
	for file in $(NODE_RUNNER); do \
		copy="$(DESTDIR)$(pkglibexecdir)/$${file#daemon/runtimes/}"; \
		$(MKDIR_P) "$${copy%/*}" && $(INSTALL_DATA) "$(srcdir)/$$file" "$$copy" || exit; \
	done
	$(MKDIR_P) "$(DESTDIR)$(docdir)" "$(DESTDIR)$(sysconfdir)/benchd"
	$(INSTALL_DATA) $(srcdir)/web/vendor/uplot/LICENSE "$(DESTDIR)$(docdir)/LICENSE.uplot"
	test -e "$(CONFIGURATION)" || $(INSTALL_DATA) $(srcdir)/packaging/benchd.conf "$(CONFIGURATION)"
if SYSTEMD
	$(MKDIR_P) "$(DESTDIR)$(prefix)/lib/sysusers.d"
	$(INSTALL_DATA) $(srcdir)/packaging/benchd.sysusers "$(SYSTEM_USER)"
endif

uninstall-local:
	rm -rf "$(DESTDIR)$(pkglibexecdir)/node" "$(DESTDIR)$(docdir)/LICENSE.uplot" "$(SYSTEM_USER)"
	! cmp -s $(srcdir)/packaging/benchd.conf "$(CONFIGURATION)" || rm "$(CONFIGURATION)"

if HAVE_GO
pkglibexec_SCRIPTS = benchd-go
benchd-go: $(GO_RUNNER)
	$(AM_V_GEN)cd $(srcdir)/daemon/runtimes/go && CGO_ENABLED=0 \
		GOCACHE="$${GOCACHE:-$(abs_builddir)/go-cache}" \
		$(GO) build -trimpath -buildvcs=false -o $(abs_builddir)/$@ . && touch $(abs_builddir)/$@
endif

clean-local:
	rm -rf go-cache

FILL_IN = $(AM_V_GEN)$(SED) -e 's|@bindir[@]|$(bindir)|g' -e 's|@sysconfdir[@]|$(sysconfdir)|g' \
	-e 's|@docdir[@]|$(docdir)|g' -e 's|@VERSION[@]|$(VERSION)|g' $(srcdir)/packaging/$@.in >$@

man8_MANS = benchd.8
benchd.8: packaging/benchd.8.in Makefile
	$(FILL_IN)

if SYSTEMD
systemdunit_DATA = benchd.service
endif
benchd.service: packaging/benchd.service.in Makefile
	$(FILL_IN)

dist_doc_DATA = README.md LICENSE
manualdir = $(docdir)/docs
dist_manual_DATA = \
	docs/agent-protocol.md \
	docs/api.md \
	docs/dashboard.md \
	docs/dashboard.png \
	docs/development.md \
	docs/experiments.md \
	docs/imports.md \
	docs/installing.md \
	docs/jobs.md \
	docs/lab.md \
	docs/limits.md \
	docs/measuring.md \
	docs/performance.md \
	docs/presets.md \
	docs/running.md \
	docs/runtimes.md \
	docs/schedules.md \
	docs/settings.md \
	docs/slurm.md \
	docs/verdicts.md \
	docs/worker-protocol.md

CLEANFILES = assets.c benchd-go node benchd.8 benchd.service
EXTRA_DIST = $(ASSETS) $(NODE_RUNNER) $(GO_RUNNER) daemon/embed.sh packaging schema/job.schema.json

check_PROGRAMS = faulty-worker simulated-histories
simulated_histories_SOURCES = tests/bench/simulated_histories.c tests/unit/histories.c
simulated_histories_LDADD = $(benchd_LDADD)
faulty_worker_SOURCES = tests/service/faulty_strategies.c
faulty_worker_LDADD = $(benchd_worker_LDADD)

if HAVE_CMOCKA
check_PROGRAMS += unit-tests
TESTS = unit-tests
unit_tests_SOURCES = \
	tests/unit/cache_test.c \
	tests/unit/content_test.c \
	tests/unit/cron_test.c \
	tests/unit/histogram_test.c \
	tests/unit/histories.c tests/unit/histories.h \
	tests/unit/main.c \
	tests/unit/memory_test.c \
	tests/unit/property_test.c \
	tests/unit/spec_test.c \
	tests/unit/stats_test.c \
	tests/unit/unit.h \
	tests/unit/units_test.c \
	tests/unit/verdict_test.c
unit_tests_LDADD = $(benchd_LDADD) $(CMOCKA_LIBS)
endif

if FUZZERS
noinst_LIBRARIES += libfuzz.a
libfuzz_a_SOURCES = tests/fuzz/fuzz.c tests/fuzz/fuzz.h
fuzz_targets = \
	fuzz-spec fuzz-sizes fuzz-query fuzz-import fuzz-export fuzz-worker fuzz-cron fuzz-config
noinst_PROGRAMS += $(fuzz_targets)
fuzz_spec_SOURCES = tests/fuzz/spec.c tests/fuzz/mutator.c
fuzz_sizes_SOURCES = tests/fuzz/sizes.c
fuzz_query_SOURCES = tests/fuzz/query.c
fuzz_import_SOURCES = tests/fuzz/import.c tests/fuzz/mutator.c
fuzz_export_SOURCES = tests/fuzz/export.c tests/fuzz/mutator.c
fuzz_worker_SOURCES = tests/fuzz/worker.c tests/fuzz/mutator.c
fuzz_cron_SOURCES = tests/fuzz/cron.c
fuzz_config_SOURCES = tests/fuzz/config.c
# Such a build makes only these, with `make fuzzers`.
LDADD = libfuzz.a $(benchd_LDADD)
AM_LDFLAGS = -fsanitize=fuzzer
endif

check-local: benchd-generate
	./benchd-generate schema | cmp - $(srcdir)/schema/job.schema.json
	./benchd-generate reference | cmp - $(srcdir)/docs/settings.md

# These serve ./dev.
.PHONY: fuzzers test-programs print-compile-flags
fuzzers: $(fuzz_targets)
test-programs: all
	$(MAKE) $(AM_MAKEFLAGS) $(check_PROGRAMS)
print-compile-flags:
	@echo $(AM_CPPFLAGS) $(AM_CFLAGS)
