/* Running under the service manager. */

#include "os/windows/system.h"

enum { STOP_PATIENCE_MS = 20000 };

static SERVICE_STATUS_HANDLE manager;
static int (*program)(void);
static int exit_status = EXIT_FAILURE;

static void service_report(DWORD state)
{
    bool failed = state == SERVICE_STOPPED && exit_status;
    SERVICE_STATUS status = {
        .dwServiceType = SERVICE_WIN32_OWN_PROCESS,
        .dwCurrentState = state,
        .dwControlsAccepted =
            state == SERVICE_RUNNING
                ? SERVICE_ACCEPT_STOP | SERVICE_ACCEPT_SHUTDOWN | SERVICE_ACCEPT_PARAMCHANGE
                : 0,
        .dwWin32ExitCode = failed ? ERROR_SERVICE_SPECIFIC_ERROR : NO_ERROR,
        .dwServiceSpecificExitCode = failed ? (DWORD)exit_status : 0,
        .dwWaitHint = state == SERVICE_RUNNING || state == SERVICE_STOPPED ? 0 : STOP_PATIENCE_MS,
    };
    if (manager)
        SetServiceStatus(manager, &status);
}

void supervisor_tell(const char *state)
{
    if (string_is(state, "READY=1"))
        service_report(SERVICE_RUNNING);
}

static DWORD WINAPI on_control(DWORD control, DWORD event, void *data, void *context)
{
    if (control == SERVICE_CONTROL_STOP || control == SERVICE_CONTROL_SHUTDOWN) {
        service_report(SERVICE_STOP_PENDING);
        self_post_request(SELF_STOP);
    } else if (control == SERVICE_CONTROL_PARAMCHANGE) {
        self_post_request(SELF_RELOAD);
    } else if (control != SERVICE_CONTROL_INTERROGATE) {
        return ERROR_CALL_NOT_IMPLEMENTED;
    }
    return NO_ERROR;
}

static void WINAPI serve(DWORD count, wchar_t **words)
{
    manager = RegisterServiceCtrlHandlerExW(L"", on_control, NULL);
    service_report(SERVICE_START_PENDING);
    exit_status = program();
    fflush(stdout);
    service_report(SERVICE_STOPPED);
}

int service_run(int (*start)(void), const char *log_path)
{
    LOCAL_ARENA(arena);
    program = start;
    int fd =
        _wopen(wide_path(&arena, log_path),
               _O_WRONLY | _O_CREAT | _O_APPEND | _O_BINARY | _O_NOINHERIT, _S_IREAD | _S_IWRITE);
    if (fd < 0)
        return EXIT_FAILURE;
    /* A service's standard streams have no descriptor, and freopen() refuses such a stream. */
    stdout->_file = stderr->_file = fd;
    SERVICE_TABLE_ENTRYW services[] = {{L"", serve}, {0}};
    if (!StartServiceCtrlDispatcherW(services))
        log_error("--service is for the service manager; start benchd-agent without it");
    return exit_status;
}
