#include "os/machine.h"

#include "os/files.h"
#include "os/memory.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

int machine_load_id(const char *state_dir, struct id *id, struct error *error)
{
    char *path = xasprintf("%s/machine-id", state_dir);
    char *content = files_dup_content("%s", path);
    int result = 0;
    if (content) {
        *id = id_from(string_trim(content));
        if (strlen(id->text) != ID_LENGTH)
            result = error_set(error, ERROR_INVALID,
                               "%s is damaged; restore it, or delete it to start new series", path);
    } else {
        bool missing = errno == ENOENT;
        *id = id_generate();
        if (!missing || files_replace(path, id->text))
            result = error_from_errno(error, "cannot use %s", path);
    }
    free(content);
    free(path);
    return result;
}

/* The text between `opening` and the next of `closers` in a file, or null. */
static json_t *excerpt(const char *path, const char *opening, const char *closers)
{
    char *content = files_dup_content("%s", path);
    char *start = content ? strstr(content, opening) : NULL;
    if (start) {
        start += strlen(opening);
        start[strcspn(start, closers)] = '\0';
    }
    json_t *value = json_printable(start ? string_trim(start) : NULL);
    free(content);
    return value;
}

json_t *machine_describe(void)
{
    struct utsname system = {0};
    cpu_set_t allowed;
    CPU_ZERO(&allowed);
    uname(&system);
    sched_getaffinity(0, sizeof allowed, &allowed);

    json_t *machine = json_object();
    json_object_set_new(machine, "cpu", excerpt("/proc/cpuinfo", "model name\t:", "\n"));
    json_set_text(machine, "architecture", system.machine);
    json_set_integer(machine, "cores", CPU_COUNT(&allowed));
    json_set_integer(machine, "memory_bytes", memory_measure("").total);
    json_set_text(machine, "kernel", system.release);
    json_object_set_new(machine, "governor",
                        excerpt("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "", "\n"));
    json_object_set_new(machine, "transparent_huge_pages",
                        excerpt("/sys/kernel/mm/transparent_hugepage/enabled", "[", "]"));
    return machine;
}
