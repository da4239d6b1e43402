/* Child processes. Each is in a job object, which holds all that it starts, and which ends them
 * when this process does. */

#include "os/windows/system.h"

enum { FINISH_PATIENCE_MS = 10000, KILLED_STATUS = 137, SEND_RETRY_MS = 1 };

const bool process_needs_launcher = false;

/* As the C library of the child takes it apart: backslashes count double only before a quote. */
static void add_argument(struct text *line, const char *argument)
{
    text_add(line, line->length ? " \"" : "\"");
    for (const char *at = argument;; at++) {
        size_t backslashes = strspn(at, "\\");
        text_append(line, at, backslashes);
        if (at[backslashes] == '"' || !at[backslashes])
            text_append(line, at, backslashes);
        at += backslashes;
        if (!*at)
            break;
        text_add(line, *at == '"' ? "\\" : "");
        text_append(line, at, 1);
    }
    text_add(line, "\"");
}

static int by_name(const void *a, const void *b)
{
    return _stricmp(*(const char *const *)a, *(const char *const *)b);
}

/* Windows wants the variables sorted, and one more zero after the last. */
static wchar_t *environment_with(struct arena *arena, struct strings variables)
{
    struct strings all = {0};
    strings_append(arena, &all, variables);
    wchar_t *own = GetEnvironmentStringsW();
    for (const wchar_t *each = own; each && *each; each += wcslen(each) + 1) {
        const char *variable = from_wide(arena, each);
        bool passes = process_inherits(variable);
        FOR_EACH (given, variables)
            passes &= _strnicmp(*given, variable, strcspn(*given, "=") + 1) != 0;
        if (passes)
            LIST_ADD(arena, &all, variable);
    }
    FreeEnvironmentStringsW(own);
    LIST_SORT(&all, by_name);
    size_t room = 2;
    FOR_EACH (variable, all)
        room += strlen(*variable) + 1;
    wchar_t *block = ARENA_NEW(arena, wchar_t, room);
    wchar_t *end = block;
    FOR_EACH (variable, all)
        end += MultiByteToWideChar(CP_UTF8, 0, *variable, -1, end, (int)strlen(*variable) + 1);
    return block;
}

HANDLE program_start(struct strings command, struct strings variables, const char *directory,
                     const HANDLE streams[3], HANDLE job)
{
    LOCAL_ARENA(arena);
    errno = ENOENT;
    if (!command.count || !*command.items[0])
        return NULL;
    LOCAL_TEXT(line);
    FOR_EACH (argument, command)
        add_argument(&line, *argument);

    /* Without a list of handles, it would also inherit the pipes that other threads are making. */
    enum { ATTRIBUTES = 2 };
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(NULL, ATTRIBUTES, 0, &size);
    STARTUPINFOEXW start = {{.cb = sizeof start,
                             .dwFlags = STARTF_USESTDHANDLES,
                             .hStdInput = streams[0],
                             .hStdOutput = streams[1],
                             .hStdError = streams[2]},
                            arena_alloc(&arena, size, 1)};
    size_t distinct = streams[1] == streams[2] ? 2 : 3;
    PROCESS_INFORMATION child = {0};
    /* It has no console, so Ctrl-C reaches only us. It is in its job from the start, so it ends
     * with us at whatever moment we are killed. */
    int failed = result_of(
        InitializeProcThreadAttributeList(start.lpAttributeList, ATTRIBUTES, 0, &size) &&
        UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                  (void *)streams, distinct * sizeof *streams, NULL, NULL) &&
        (!job || UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_JOB_LIST,
                                           &job, sizeof(HANDLE), NULL, NULL)) &&
        CreateProcessW(wide_path(&arena, command.items[0]), to_wide(&arena, text_get(&line)), NULL,
                       NULL, TRUE,
                       EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT | DETACHED_PROCESS,
                       environment_with(&arena, variables), wide_path(&arena, directory),
                       &start.StartupInfo, &child));
    DeleteProcThreadAttributeList(start.lpAttributeList);
    if (failed)
        return NULL;
    CloseHandle(child.hThread);
    return child.hProcess;
}

static HANDLE create_job(void)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                                       JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION};
    HANDLE job = CreateJobObjectW(NULL, NULL);
    if (!result_of(job && SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits,
                                                  sizeof limits)))
        return job;
    if (job)
        CloseHandle(job);
    return NULL;
}

static void release(struct process *process)
{
    files_close(&process->input);
    files_close(&process->output);
    files_close(&process->errors);
    if (process->job)
        CloseHandle(process->job);
}

int process_start(struct process *process, struct strings command, struct strings variables,
                  const char *directory)
{
    HANDLE streams[3] = {0};
    *process = (struct process){.input = pipe_create(PIPE_TO_CHILD_WITHOUT_WAITING, &streams[0])};
    process->output = pipe_create(PIPE_FROM_CHILD, &streams[1]);
    process->errors = pipe_create(PIPE_FROM_CHILD, &streams[2]);
    if (streams[0] && streams[1] && streams[2] && (process->job = create_job()))
        process->handle = program_start(command, variables, directory, streams, process->job);
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        if (streams[i])
            CloseHandle(streams[i]);
    if (!process->handle) {
        release(process);
        return -1;
    }
    process->pid = (int)GetProcessId(process->handle);
    return 0;
}

/* Nothing tells when a pipe has room again. */
void process_await(const struct process *process, bool sending, const struct cancel_token *cancel,
                   int milliseconds)
{
    pipes_await(process->output, process->errors, cancel,
                sending ? (int)smaller(milliseconds, SEND_RETRY_MS) : milliseconds);
}

/* A pipe that does not wait may refuse all of a write that does not fit, so they are small. */
size_t process_send(struct process *process, const void *bytes, size_t length)
{
    size_t sent = 0;
    for (ssize_t taken = 1; taken && sent < length; sent += (size_t)taken) {
        taken = write(process->input, (const char *)bytes + sent,
                      (size_t)smaller((int64_t)(length - sent), PIPE_CAPACITY / 4));
        if (taken < 0)
            return length;
    }
    return sent;
}

size_t process_receive(int *stream, void *bytes, size_t size)
{
    int64_t got = *stream < 0 ? -1 : pipe_receive(*stream, bytes, size);
    if (got < 0)
        files_close(stream);
    return (size_t)larger(0, got);
}

bool process_has_exited(const struct process *process)
{
    return WaitForSingleObject(process->handle, 0) == WAIT_OBJECT_0;
}

/* The one counts mapped files too, and the other memory that was never touched. */
int64_t process_private_bytes(const struct process *process)
{
    PROCESS_MEMORY_COUNTERS memory = {0};
    GetProcessMemoryInfo(process->handle, &memory, sizeof memory);
    return smaller((int64_t)memory.WorkingSetSize, (int64_t)memory.PagefileUsage);
}

struct process_exit process_finish(struct process *process)
{
    bool exited = process_has_exited(process);
    TerminateJobObject(process->job, KILLED_STATUS);
    bool stuck = WaitForSingleObject(process->handle, FINISH_PATIENCE_MS) != WAIT_OBJECT_0;
    DWORD code = 0;
    GetExitCodeProcess(process->handle, &code);
    FILETIME ignored, kernel = {0}, user = {0};
    GetProcessTimes(process->handle, &ignored, &ignored, &kernel, &user);
    CloseHandle(process->handle);
    release(process);
    return (struct process_exit){
        .code = (int)code,
        .killed = !exited && code == KILLED_STATUS,
        .stuck = stuck,
        .cpu_ns = (ticks_of(kernel) + ticks_of(user)) * NS_PER_TICK,
        .user_cpu_ns = ticks_of(user) * NS_PER_TICK,
    };
}
