#include "worker/usage.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "os/os.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

static const char *const names[USAGE_COUNTERS] = {
    [USAGE_USER_CPU_NS] = "user_cpu_ns",
    [USAGE_SYSTEM_CPU_NS] = "system_cpu_ns",
    [USAGE_MINOR_FAULTS] = "minor_page_faults",
    [USAGE_MAJOR_FAULTS] = "major_page_faults",
    [USAGE_VOLUNTARY_SWITCHES] = "voluntary_context_switches",
    [USAGE_INVOLUNTARY_SWITCHES] = "involuntary_context_switches",
    [USAGE_READ_CALLS] = "read_calls",
    [USAGE_WRITE_CALLS] = "write_calls",
    [USAGE_STORAGE_READ_BYTES] = "storage_read_bytes",
    [USAGE_STORAGE_WRITE_BYTES] = "storage_write_bytes",
};

static void add_cpu(struct usage *usage, int64_t sign)
{
    struct rusage now;
    getrusage(RUSAGE_SELF, &now);
    usage->totals[USAGE_USER_CPU_NS] += sign * clock_timeval_ns(now.ru_utime);
    usage->totals[USAGE_SYSTEM_CPU_NS] += sign * clock_timeval_ns(now.ru_stime);
    usage->totals[USAGE_MINOR_FAULTS] += sign * now.ru_minflt;
    usage->totals[USAGE_MAJOR_FAULTS] += sign * now.ru_majflt;
    usage->totals[USAGE_VOLUNTARY_SWITCHES] += sign * now.ru_nvcsw;
    usage->totals[USAGE_INVOLUNTARY_SWITCHES] += sign * now.ru_nivcsw;
}

void usage_start_cpu(struct usage *usage)
{
    if (!usage->counting_cpu)
        add_cpu(usage, -1);
    usage->counting_cpu = true;
}

void usage_stop_cpu(struct usage *usage)
{
    if (usage->counting_cpu)
        add_cpu(usage, 1);
    usage->counting_cpu = false;
}

static void add_io(struct usage *usage, int64_t sign)
{
    char content[512] = {0};
    int fd = open("/proc/self/io", O_RDONLY | O_CLOEXEC);
    usage->io_unknown |= fd < 0 || read(fd, content, sizeof content - 1) <= 0;
    files_close(&fd);
    usage->totals[USAGE_READ_CALLS] += sign * files_parse_field(content, "syscr");
    usage->totals[USAGE_WRITE_CALLS] += sign * files_parse_field(content, "syscw");
    usage->totals[USAGE_STORAGE_READ_BYTES] += sign * files_parse_field(content, "read_bytes");
    usage->totals[USAGE_STORAGE_WRITE_BYTES] += sign * files_parse_field(content, "write_bytes");
}

void usage_begin_io(struct usage *usage)
{
    add_io(usage, -1);
    usage->totals[USAGE_READ_CALLS]--; /* the read of the counters themselves */
}

void usage_end_io(struct usage *usage)
{
    add_io(usage, 1);
}

json_t *usage_to_json(const struct usage *usage)
{
    json_t *counters = json_object();
    for (int i = 0; i < (usage->io_unknown ? USAGE_READ_CALLS : USAGE_COUNTERS); i++)
        json_set_integer(counters, names[i], usage->totals[i]);
    return counters;
}

int64_t usage_resident_bytes(void)
{
    return files_read_field("/proc/self/status", "VmRSS") * KIB;
}

int64_t usage_peak_resident_bytes(void)
{
    return files_read_field("/proc/self/status", "VmHWM") * KIB;
}

void usage_reset_peak(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
    int fd = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
    if (fd >= 0)
        files_write_all(fd, "5", 1);
    files_close(&fd);
}
