/* benchd-worker: takes one sample of one case and exits. The daemon starts it; see
 * docs/worker-protocol.md. */

#include "worker/work.h"

#include <jansson.h>
#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>
#include <zlib.h>

static void report_exhaustion(void)
{
    static const char event[] =
        "{\"event\":\"error\",\"state\":\"oom\",\"message\":\"an allocation failed\"}\n";
    files_write_all(STDOUT_FILENO, event, sizeof event - 1);
    _exit(EXIT_FAILURE);
}

static struct map list_versions(struct arena *arena)
{
    struct map versions = {0};
    map_set(arena, &versions, "benchd", value_of_text(PACKAGE_VERSION));
    map_set(arena, &versions, "zlib", value_of_text(zlibVersion()));
    map_set(arena, &versions, "libdeflate", value_of_text(LIBDEFLATE_VERSION_STRING));
    map_set(arena, &versions, "libuv", value_of_text(uv_version_string()));
    map_set(arena, &versions, "compiler", value_of_text(__VERSION__));
    const char *libc;
    const char *libc_version = self_libc_version(&libc);
    if (libc_version)
        map_set(arena, &versions, libc, value_of_text(libc_version));
#ifdef HAVE_LIBURING
    map_set(arena, &versions, "liburing", value_of_text(LIBURING_VERSION));
#endif
    return versions;
}

int main(int argc, char **argv)
{
    alloc_on_exhaustion(report_exhaustion);
    json_set_alloc_funcs(xmalloc, free);
    if (argc >= 3 && string_is(argv[1], "--parent")) {
        /* These survive exec, so other runtimes get them through --launch. */
        if (self_become_expendable((int)strtol(argv[2], NULL, 10)))
            return EXIT_FAILURE;
        files_raise_descriptor_limit();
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

    struct arena arena = {0};
    struct sample sample;
    harness_run(&arena, &sample);
    sample.version = PACKAGE_VERSION;
    sample.versions = list_versions(&arena);
    protocol_send_result(&sample);
    /* Tearing down threads and buffers would only delay the next sample. */
    _exit(EXIT_SUCCESS);
}
