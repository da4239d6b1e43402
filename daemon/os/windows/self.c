/* This process: what it has used, and its sleeps. */

#include "os/windows/system.h"

#ifndef CREATE_WAITABLE_TIMER_HIGH_RESOLUTION
#define CREATE_WAITABLE_TIMER_HIGH_RESOLUTION 2
#endif

/* The thread that runs at each tick of the clock is charged for all of it. */
const int64_t cpu_time_step_ns = SECOND / 64;

const char *usage_obstacle(void)
{
    return "Windows does not count a process's bytes from storage or its context switches, and "
           "does not tell its minor page faults from its major ones";
}

void self_set_up_daemon(void)
{
    SetConsoleOutputCP(CP_UTF8);
}

void self_add_cpu_usage(struct cpu_usage *sum, enum usage_sign sign)
{
    FILETIME ignored, kernel = {0}, user = {0};
    GetProcessTimes(GetCurrentProcess(), &ignored, &ignored, &kernel, &user);
    sum->user_ns += sign * ticks_of(user) * NS_PER_TICK;
    sum->system_ns += sign * ticks_of(kernel) * NS_PER_TICK;
    sum->only_times = true;
}

void self_add_io_usage(struct io_usage *sum, enum usage_sign sign)
{
    /* A worker has read its request, so a zero means that nothing is counted, as under Wine. */
    IO_COUNTERS counters = {0};
    GetProcessIoCounters(GetCurrentProcess(), &counters);
    sum->calls_unknown |= !counters.ReadOperationCount;
    sum->storage_unknown = true;
    sum->read_calls += sign * (int64_t)counters.ReadOperationCount;
    sum->write_calls += sign * (int64_t)counters.WriteOperationCount;
}

int64_t self_peak_resident_bytes(void)
{
    PROCESS_MEMORY_COUNTERS memory = {0};
    GetProcessMemoryInfo(GetCurrentProcess(), &memory, sizeof memory);
    return (int64_t)memory.PeakWorkingSetSize;
}

/* The peak cannot be lowered, so growth counts from the highest that it has been. */
int64_t self_reset_peak_resident(void)
{
    return self_peak_resident_bytes();
}

/* Its job object has seen to that. */
int self_become_expendable(int parent)
{
    return 0;
}

void self_use_exact_timers(void)
{
    timeBeginPeriod(1);
}

void self_sleep_until(int64_t time_ns)
{
    /* Any other sleep ends only at a tick. Windows has this kind from 2018 on. */
    static _Thread_local HANDLE timer;
    if (!timer)
        timer = CreateWaitableTimerExW(NULL, NULL, CREATE_WAITABLE_TIMER_HIGH_RESOLUTION,
                                       TIMER_ALL_ACCESS);
    for (int64_t left; (left = time_ns - clock_steady_ns()) > 0;) {
        LARGE_INTEGER from_now = {.QuadPart = -divide_up(left, NS_PER_TICK)};
        if (timer && SetWaitableTimer(timer, &from_now, 0, NULL, NULL, FALSE))
            WaitForSingleObject(timer, INFINITE);
        else
            Sleep((DWORD)divide_up(left, MILLISECOND));
    }
}

const char *self_libc_version(const char **name)
{
    return NULL;
}

void digest_sha256(const void *bytes, size_t length, unsigned char *digest)
{
    BCRYPT_ALG_HANDLE algorithm;
    if (BCryptOpenAlgorithmProvider(&algorithm, BCRYPT_SHA256_ALGORITHM, NULL, 0) ||
        BCryptHash(algorithm, NULL, 0, (PUCHAR)bytes, (ULONG)length, digest, 32))
        abort();
    BCryptCloseAlgorithmProvider(algorithm, 0);
}
