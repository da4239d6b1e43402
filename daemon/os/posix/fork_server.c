/* A copy of this process that has no threads, and forks a process for each connection. */

#include "os/os.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* One byte, and one descriptor that travels with it. */
struct envelope {
    char byte;
    struct iovec content;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct msghdr message;
};

static struct cmsghdr *envelope_init(struct envelope *envelope)
{
    *envelope = (struct envelope){.content = {&envelope->byte, 1},
                                  .message = {.msg_iov = &envelope->content,
                                              .msg_iovlen = 1,
                                              .msg_control = envelope->control,
                                              .msg_controllen = sizeof envelope->control}};
    return (struct cmsghdr *)envelope->control;
}

/* A process that cannot end must hold none of the daemon's locks, sockets and pipes. */
static void keep_only(int fd)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        dup2(fd, stream);
    closefrom(STDERR_FILENO + 1);
}

static _Noreturn void fork_on_request(int fd, void (*serve)(void *context), void *context)
{
    keep_only(fd);
    /* A terminal or Slurm signals all of our processes, and the daemon ends them in order. */
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    signal(SIGCHLD, SIG_IGN);
    for (;;) {
        struct envelope envelope;
        const struct cmsghdr *header = envelope_init(&envelope);
        if (recvmsg(STDIN_FILENO, &envelope.message, 0) <= 0)
            _exit(EXIT_SUCCESS);
        if (!envelope.message.msg_controllen)
            continue;
        int connection;
        memcpy(&connection, CMSG_DATA(header), sizeof connection);
        if (fork() == 0) {
            keep_only(connection);
            signal(SIGCHLD, SIG_DFL);
            serve(context);
            _exit(EXIT_SUCCESS);
        }
        close(connection);
    }
}

int fork_server_start(struct fork_server *server, void (*serve)(void *context), void *context)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return -1;
    int pid = fork();
    if (pid == 0)
        fork_on_request(ends[1], serve, context);
    files_close(&ends[1]);
    if (pid < 0) {
        files_close(&ends[0]);
        return -1;
    }
    *server = (struct fork_server){pid, ends[0]};
    return 0;
}

int fork_server_connect(const struct fork_server *server)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return -1;
    struct envelope envelope;
    struct cmsghdr *header = envelope_init(&envelope);
    header->cmsg_len = CMSG_LEN(sizeof(int));
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(header), &ends[1], sizeof(int));
    if (sendmsg(server->fd, &envelope.message, MSG_DONTWAIT) < 0)
        files_close(&ends[0]);
    files_close(&ends[1]);
    return ends[0];
}

void fork_server_stop(struct fork_server *server)
{
    if (!server->pid)
        return;
    files_close(&server->fd);
    kill(server->pid, SIGKILL);
    waitpid(server->pid, NULL, 0);
    server->pid = 0;
}
