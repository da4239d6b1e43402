/* Where a program starts on Windows. It gives main() its arguments in UTF-8. With `--service LOG`
 * before them, main() runs for the service manager. */

#include "os/windows/system.h"

int main(int argc, char **argv);
int wmain(int count, wchar_t **words);

static int argument_count;
static char **arguments;

static int start(void)
{
    return main(argument_count, arguments);
}

int wmain(int count, wchar_t **words)
{
    static struct arena arena;
    argument_count = count;
    arguments = ARENA_NEW(&arena, char *, (size_t)count + 1);
    for (int i = 0; i < count; i++)
        arguments[i] = from_wide(&arena, words[i]);
    /* Nobody is there to answer a dialog about a crash or a missing disk. */
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        _setmode(fd, _O_BINARY);
    setvbuf(stderr, NULL, _IONBF, 0);
    if (count < 3 || !string_is(arguments[1], "--service"))
        return start();
    const char *log_path = path_resolve(&arena, ".", arguments[2]);
    arguments[2] = arguments[0];
    arguments += 2;
    argument_count -= 2;
    return service_run(start, log_path);
}
