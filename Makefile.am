AM_CPPFLAGS = -include config.h -I$(srcdir)/daemon -DPKGLIBEXECDIR='"$(pkglibexecdir)"' \
	-DEXEEXT='"$(EXEEXT)"' $(OS_CPPFLAGS) \
	$(COMMON_CFLAGS) $(HUB_CFLAGS) $(CLIENT_CFLAGS) $(DEFLATE_CFLAGS) \
	$(URING_CFLAGS) $(BLKID_CFLAGS) $(CMOCKA_CFLAGS) $(FUSE_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wvla -Wno-unknown-warning-option -Wno-format-truncation -Wno-unused-parameter \
	-ffunction-sections -fdata-sections $(WERROR)
ARFLAGS = cr

bin_PROGRAMS = benchd-agent
pkglibexec_PROGRAMS = benchd-worker
noinst_LIBRARIES = libcore.a libcmd.a
if HUB
bin_PROGRAMS += benchd
noinst_LIBRARIES += libhub.a
endif

# libcore.a has what an agent and a worker need, and libhub.a the rest.
include daemon/sources.am
nodist_libcore_a_SOURCES = assets.c
if OS_LINUX
libcore_a_SOURCES += $(LINUX_LAYER)
else
if OS_MACOS
libcore_a_SOURCES += $(MACOS_LAYER)
else
if OS_WINDOWS
libcore_a_SOURCES += $(WINDOWS_LAYER)
OS_CPPFLAGS = -I$(srcdir)/daemon/os/windows/include -include posix.h
else
libcore_a_SOURCES += $(POSIX_LAYER)
endif
endif
endif
if HUB
libcmd_a_SOURCES += $(HUB_COMMANDS)
endif

benchd_SOURCES = daemon/cmd/benchd.c
benchd_LDADD = libcmd.a libhub.a libcore.a $(HUB_LIBS) $(CLIENT_LIBS) $(BLKID_LIBS) $(COMMON_LIBS) -lm
benchd_agent_SOURCES = daemon/cmd/agent.c
benchd_agent_LDFLAGS = $(DROP_UNUSED)
benchd_agent_LDADD = libcmd.a libcore.a $(CLIENT_LIBS) $(BLKID_LIBS) $(COMMON_LIBS) -lm
benchd_worker_SOURCES = daemon/cmd/worker.c daemon/cmd/registry.c
# A worker's memory is a measured figure, so it leaves out the code that only the daemon uses.
benchd_worker_LDFLAGS = $(DROP_UNUSED)
benchd_worker_LDADD = libcore.a $(DEFLATE_LIBS) $(URING_LIBS) $(COMMON_LIBS) -lm

# Compiled into the daemon.
ASSETS = $(TIMED_CODE) \
	schema/dictionary.txt \
	schema/migrations/0001_jobs_and_runs.sql \
	schema/migrations/0002_lab.sql \
	schema/migrations/0003_long_histories.sql \
	schema/migrations/0004_searches_and_imports.sql \
	schema/migrations/0005_blocks_of_any_metric.sql \
	schema/migrations/0006_projects_metrics_and_changes.sql \
	schema/migrations/0007_packed_documents.sql \
	schema/migrations/0008_own_code.sql \
	schema/openapi.json \
	schema/presets/async-patterns.json \
	schema/presets/database.json \
	schema/presets/disk.json \
	schema/presets/etcd.json \
	schema/presets/gzip-site.json \
	schema/presets/large-files.json \
	schema/presets/nas.json \
	schema/presets/quick.json \
	schema/presets/repeat-read.json \
	schema/presets/runtimes.json \
	schema/presets/small-files.json \
	schema/presets/ssd.json \
	schema/self-test.json \
	web/api.js \
	web/components/area.js \
	web/components/baselines.js \
	web/components/bisection.js \
	web/components/changes.js \
	web/components/claims.js \
	web/components/code.js \
	web/components/comparison.js \
	web/components/controls.js \
	web/components/dom.js \
	web/components/explanation.js \
	web/components/field.js \
	web/components/figures.js \
	web/components/fio-paste.js \
	web/components/flame-graph.js \
	web/components/fleet.js \
	web/components/history-chart.js \
	web/components/image.js \
	web/components/job-charts.js \
	web/components/lists.js \
	web/components/load-charts.js \
	web/components/matrix.js \
	web/components/origin.js \
	web/components/pages.js \
	web/components/period.js \
	web/components/plot.js \
	web/components/profile.js \
	web/components/progress.js \
	web/components/project-fields.js \
	web/components/questions.js \
	web/components/ranking.js \
	web/components/rankings.js \
	web/components/repeat-fields.js \
	web/components/run-picker.js \
	web/components/series-panel.js \
	web/components/source.js \
	web/components/spec-form.js \
	web/components/strip.js \
	web/components/table.js \
	web/components/theme.js \
	web/icon.svg \
	web/index.html \
	web/lib/address.js \
	web/lib/flames.js \
	web/lib/format.js \
	web/lib/metrics.js \
	web/lib/scales.js \
	web/lib/spec.js \
	web/lib/sweeps.js \
	web/live.js \
	web/main.js \
	web/pointer.js \
	web/styles/base.css \
	web/styles/charts.css \
	web/styles/controls.css \
	web/styles/data.css \
	web/styles/report.css \
	web/vendor/uplot/LICENSE \
	web/vendor/uplot/uPlot.esm.js \
	web/vendor/uplot/uPlot.min.css \
	web/views/changes.js \
	web/views/compare.js \
	web/views/fleet.js \
	web/views/gate.js \
	web/views/history.js \
	web/views/import.js \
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

SCRIPT_FOLDERS = bun deno node python

# The daemon looks for its runners beside benchd-worker.
all-local:
	for name in $(SCRIPT_FOLDERS); do \
		test -e $$name || $(LN_S) $(abs_srcdir)/daemon/runtimes/$$name $$name || exit; \
	done

# One that was edited is neither replaced nor removed.
CONFIGURATION = $(DESTDIR)$(sysconfdir)/benchd/benchd.conf
SYSTEM_USER = $(DESTDIR)$(prefix)/lib/sysusers.d/benchd.conf

install-data-local:
	for file in $(SCRIPT_RUNNERS); do \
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
	for name in $(SCRIPT_FOLDERS); do rm -rf "$(DESTDIR)$(pkglibexecdir)/$$name"; done
	rm -f "$(DESTDIR)$(docdir)/LICENSE.uplot" "$(SYSTEM_USER)"
	! cmp -s $(srcdir)/packaging/benchd.conf "$(CONFIGURATION)" || rm "$(CONFIGURATION)"

if HAVE_GO
pkglibexec_SCRIPTS = benchd-go$(EXEEXT)
benchd-go$(EXEEXT): $(GO_RUNNER)
	$(AM_V_GEN)cd $(srcdir)/daemon/runtimes/go && CGO_ENABLED=0 \
		GOCACHE="$${GOCACHE:-$(abs_builddir)/go-cache}" \
		$(GO) build -trimpath -buildvcs=false -o $(abs_builddir)/$@ . && touch $(abs_builddir)/$@
endif

clean-local:
	rm -rf go-cache

FILL_IN = $(AM_V_GEN)$(SED) -e 's|@bindir[@]|$(bindir)|g' -e 's|@sysconfdir[@]|$(sysconfdir)|g' \
	-e 's|@docdir[@]|$(docdir)|g' -e 's|@VERSION[@]|$(VERSION)|g' $(srcdir)/packaging/$@.in >$@

man8_MANS = benchd.8
dist_man8_MANS = packaging/benchd-agent.8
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
	docs/README.md \
	docs/agent-protocol.md \
	docs/api.md \
	docs/architecture.md \
	docs/back-up-and-upgrade.md \
	docs/bisecting.md \
	docs/changes.md \
	docs/coming-from-fio.md \
	docs/compare-machines.md \
	docs/dashboard.md \
	docs/dashboard.png \
	docs/development.md \
	docs/experiments.md \
	docs/fio-jobs.md \
	docs/fleet.md \
	docs/gates.md \
	docs/hangs.md \
	docs/importing-storage-tools.md \
	docs/imports.md \
	docs/installing.md \
	docs/jobs.md \
	docs/lab.md \
	docs/limits.md \
	docs/measuring.md \
	docs/metrics.md \
	docs/moving-to-branches.md \
	docs/own-code.md \
	docs/performance.md \
	docs/presets.md \
	docs/profiles.md \
	docs/pull-requests.md \
	docs/qualify-a-disk.md \
	docs/running.md \
	docs/runtimes.md \
	docs/sandbox.md \
	docs/schedules.md \
	docs/settings.md \
	docs/slurm.md \
	docs/storage.md \
	docs/systems.md \
	docs/testing-storage.md \
	docs/together.md \
	docs/tutorial.md \
	docs/verdicts.md \
	docs/warnings.md \
	docs/windows.md \
	docs/worker-protocol.md

CLEANFILES = assets.c benchd-go$(EXEEXT) $(SCRIPT_FOLDERS) benchd.8 benchd.service
EXTRA_DIST = $(ASSETS) $(SCRIPT_RUNNERS) $(GO_RUNNER) daemon/embed.sh daemon/list-sources.sh \
	daemon/check-includes.sh packaging schema/job.schema.json

check_PROGRAMS = faulty-worker simulated-histories
simulated_histories_SOURCES = tests/bench/simulated_histories.c tests/unit/histories.c
simulated_histories_LDADD = $(benchd_LDADD)
faulty_worker_SOURCES = daemon/cmd/worker.c tests/service/faulty_strategies.c
faulty_worker_LDADD = $(benchd_worker_LDADD)

if HAVE_FUSE
check_PROGRAMS += known-disk
known_disk_SOURCES = tests/support/known_disk.c
known_disk_LDADD = $(FUSE_LIBS)
endif

if HAVE_CMOCKA
check_PROGRAMS += unit-tests
TESTS = unit-tests
unit_tests_SOURCES = $(UNIT_TESTS)
unit_tests_LDADD = $(benchd_LDADD) $(CMOCKA_LIBS)
endif

if FUZZERS
noinst_LIBRARIES += libfuzz.a
libfuzz_a_SOURCES = tests/fuzz/fuzz.c tests/fuzz/fuzz.h
fuzz_targets = \
	fuzz-spec fuzz-sizes fuzz-query fuzz-import fuzz-export fuzz-worker fuzz-cron fuzz-config \
	fuzz-fio
noinst_PROGRAMS = $(fuzz_targets)
fuzz_spec_SOURCES = tests/fuzz/spec.c tests/fuzz/mutator.c
fuzz_sizes_SOURCES = tests/fuzz/sizes.c
fuzz_query_SOURCES = tests/fuzz/query.c
fuzz_import_SOURCES = tests/fuzz/import.c tests/fuzz/mutator.c
fuzz_export_SOURCES = tests/fuzz/export.c tests/fuzz/mutator.c
fuzz_worker_SOURCES = tests/fuzz/worker.c tests/fuzz/mutator.c
fuzz_cron_SOURCES = tests/fuzz/cron.c
fuzz_config_SOURCES = tests/fuzz/config.c
fuzz_fio_SOURCES = tests/fuzz/fio.c
# Such a build makes only these, with `make fuzzers`.
LDADD = libfuzz.a $(benchd_LDADD)
AM_LDFLAGS = -fsanitize=fuzzer
endif

check-local:
	$(SHELL) $(srcdir)/daemon/list-sources.sh | cmp - $(srcdir)/daemon/sources.am

# These serve ./dev.
.PHONY: fuzzers test-programs print-compile-flags
fuzzers: $(fuzz_targets)
test-programs: all
	$(MAKE) $(AM_MAKEFLAGS) $(check_PROGRAMS)
print-compile-flags:
	@echo $(AM_CPPFLAGS) $(AM_CFLAGS)
