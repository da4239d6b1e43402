/* benchd-worker: takes one sample of one case and exits. The daemon starts it; see
 * docs/worker-protocol.md. */

#include "cmd/registry.h"
#include "os/os.h"
#include "worker/harness.h"
#include "worker/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>
#include <uv.h>
#include <zlib.h>
#ifdef __GLIBC__
#include <gnu/libc-version.h>
#endif

static void report_exhaustion(void)
{
    static const char event[] =
        "{\"event\":\"error\",\"state\":\"oom\",\"message\":\"an allocation failed\"}\n";
    files_write_all(STDOUT_FILENO, event, sizeof event - 1);
    _exit(EXIT_FAILURE);
}

/* All three survive exec, so other runtimes get them through --launch. */
static void become_expendable(pid_t daemon)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != daemon)
        _exit(EXIT_FAILURE);
    int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    if (fd >= 0)
        files_write_all(fd, "1000", 4);
    files_close(&fd);
    files_raise_descriptor_limit();
}

static const char *obstacle_of(const struct strategy *strategy)
{
    return strategy->obstacle ? strategy->obstacle() : NULL;
}

static json_t *list_versions(void)
{
    json_t *versions = json_pack("{s:s, s:s, s:s, s:s, s:s}", "benchd", PACKAGE_VERSION, "zlib",
                                 zlibVersion(), "libdeflate", LIBDEFLATE_VERSION_STRING, "libuv",
                                 uv_version_string(), "compiler", __VERSION__);
#ifdef __GLIBC__
    json_set_text(versions, "glibc", gnu_get_libc_version());
#endif
#ifdef HAVE_LIBURING
    json_set_text(versions, "liburing", LIBURING_VERSION);
#endif
    return versions;
}

static json_t *describe(void)
{
    json_t *obstacles = json_array();
    for (const struct registry_entry *entry = registry; entry->name; entry++) {
        const char *reason = obstacle_of(entry->strategy);
        if (reason)
            json_array_append_new(obstacles,
                                  json_pack("{s:s, s:s, s:s}", "workload", entry->workload,
                                            "strategy", entry->name, "reason", reason));
    }
    return json_pack("{s:s, s:o}", "event", "result", "unavailable", obstacles);
}

static const struct strategy *strategy_for(const json_t *settings)
{
    for (const struct registry_entry *entry = registry; entry->name; entry++) {
        if (!json_text_is(settings, "workload", entry->workload) ||
            !json_text_is(settings, "strategy", entry->name))
            continue;
        const char *reason = obstacle_of(entry->strategy);
        if (reason)
            protocol_fail("unsupported", "%s", reason);
        return entry->strategy;
    }
    protocol_fail("unsupported", "this worker has no such workload and strategy");
}

int main(int argc, char **argv)
{
    alloc_on_exhaustion(report_exhaustion);
    json_set_alloc_funcs(xmalloc, free);
    if (argc >= 3 && string_is(argv[1], "--parent")) {
        become_expendable((pid_t)strtol(argv[2], NULL, 10));
        argc -= 2;
        argv += 2;
    }
    if (argc >= 3 && string_is(argv[1], "--launch")) {
        execv(argv[2], argv + 2);
        protocol_fail_call("start", argv[2], errno);
    }
    if (argc > 1) {
        fputs("benchd-worker is started by benchd, and reads its request on standard input\n",
              stderr);
        return 2;
    }

    json_t *request = protocol_read_request();
    json_t *result = json_text_is(request, "mode", "describe")
                         ? describe()
                         : harness_run(strategy_for(json_object_get(request, "case")), request);
    json_set_text(result, "version", PACKAGE_VERSION);
    json_object_set_new(result, "versions", list_versions());
    protocol_send(result);
    /* Threads and buffers go with the process; tearing them down would only delay the next sample.
     */
    _exit(EXIT_SUCCESS);
}
