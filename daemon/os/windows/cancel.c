/* Waking a thread: by a cancel token, or by a request to the process. */

#include "os/windows/system.h"

int cancel_init(struct cancel_token *cancel)
{
    cancel->fd = cancel->write_fd = -1;
    cancel->event = CreateEventW(NULL, TRUE, FALSE, NULL);
    int failed = result_of(cancel->event != NULL);
    cancel_reset(cancel);
    return failed;
}

void cancel_fini(struct cancel_token *cancel)
{
    if (cancel->event)
        CloseHandle(cancel->event);
}

void cancel_reset(struct cancel_token *cancel)
{
    ResetEvent(cancel->event);
    atomic_store(&cancel->requested, false);
    cancel->deadline_ns = INT64_MAX;
}

void cancel_request(struct cancel_token *cancel)
{
    atomic_store(&cancel->requested, true);
    SetEvent(cancel->event);
}

void cancel_await(const struct cancel_token *one, const struct cancel_token *other,
                  int milliseconds)
{
    const HANDLE events[] = {one->event, other ? other->event : NULL};
    WaitForMultipleObjects(other ? 2 : 1, events, FALSE, (DWORD)milliseconds);
}

static SRWLOCK lock = SRWLOCK_INIT;
static CONDITION_VARIABLE posted = CONDITION_VARIABLE_INIT;
static bool waiting[SELF_RELOAD + 1];

void self_post_request(enum self_request request)
{
    AcquireSRWLockExclusive(&lock);
    waiting[request] = true;
    ReleaseSRWLockExclusive(&lock);
    WakeAllConditionVariable(&posted);
}

void self_request_stop(void)
{
    self_post_request(SELF_STOP);
}

enum self_request self_await_request(void)
{
    AcquireSRWLockExclusive(&lock);
    while (!waiting[SELF_STOP] && !waiting[SELF_RELOAD])
        SleepConditionVariableSRW(&posted, &lock, INFINITE, 0);
    enum self_request request = waiting[SELF_STOP] ? SELF_STOP : SELF_RELOAD;
    waiting[request] = false;
    ReleaseSRWLockExclusive(&lock);
    return request;
}

static BOOL WINAPI on_console_event(DWORD event)
{
    /* A service hears of every user's leaving. */
    if (event == CTRL_LOGOFF_EVENT)
        return TRUE;
    self_request_stop();
    /* When the window is closed, the process ends as soon as this returns. */
    if (event == CTRL_CLOSE_EVENT)
        Sleep(INFINITE);
    return TRUE;
}

void self_hold_requests(void)
{
    SetConsoleCtrlHandler(on_console_event, TRUE);
}
