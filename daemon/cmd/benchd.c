/* benchd: a hub, or with --join an agent. */

#include "agent/agent.h"
#include "base/log.h"
#include "cmd/backup.h"
#include "cmd/check_config.h"
#include "cmd/options.h"
#include "cmd/serve.h"
#include "os/os.h"

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { EXIT_USAGE = 2 };

/* So many slow requests can be in progress before a quick one has to queue. */
#define HANDLER_THREADS "16"

static void set_up_process(void)
{
    /* A closed standard stream would be handed out again as the database or a pipe. */
    int fd;
    while ((fd = open("/dev/null", O_RDWR)) >= 0 && fd <= STDERR_FILENO)
        continue;
    files_close(&fd);
    json_set_alloc_funcs(xmalloc, free);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* a limit on file sizes is then an error like a full disk */
    signal(SIGCHLD, SIG_DFL);
#ifdef __GLIBC__
    /* Or each handler thread would keep the memory of its largest reply for good. */
    mallopt(M_ARENA_MAX, 2);
#endif
    setenv("UV_THREADPOOL_SIZE", HANDLER_THREADS, 1);
    files_raise_descriptor_limit();
}

static void print_help(void)
{
    struct text help = {0};
    options_add_help(&help);
    fputs(text_get(&help), stdout);
    text_fini(&help);
}

static int run(json_t *options, struct error *error)
{
    FOR_EACH_ITEM (doubt, i, json_object_get(options, "doubts"))
        log_warning("%s, %s", json_get_text(options, "config"), json_string_value(doubt));
    if (json_get_flag(options, "check-config"))
        return check_config(options, error);
    if (json_get_text(options, "backup"))
        return backup_run(options, error);

    struct installation installation;
    bool failed = installation_init(&installation, options, error) ||
                  (json_get_text(options, "join") ? agent_run : hub_run)(&installation, error);
    installation_fini(&installation);
    return failed ? -1 : 0;
}

int main(int argc, char **argv)
{
    set_up_process();
    struct error error = {0};
    json_t *options = options_load(argc, argv, &error);
    int status = EXIT_SUCCESS;
    if (!options)
        status = EXIT_USAGE;
    else if (json_get_flag(options, "help"))
        print_help();
    else if (json_get_flag(options, "version"))
        puts(PACKAGE_STRING);
    else if (run(options, &error))
        status = EXIT_FAILURE;
    bool informs = json_get_flag(options, "help") || json_get_flag(options, "version");
    if (informs && fflush(stdout) && error_from_errno(&error, "cannot write the output"))
        status = EXIT_FAILURE;
    if (status != EXIT_SUCCESS)
        log_error(error.detail);
    json_decref(options);
    return status;
}
