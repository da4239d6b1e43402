/* A copy of this process that has no threads, and forks a process for each connection. */

#include "os/os.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RECEIPT_PATIENCE_MS = 1000 };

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
    files_close_from(STDERR_FILENO + 1);
}

static _Noreturn void fork_on_request(int fd, void (*serve)(void *context), void *context)
{
    keep_only(fd);
    /* A terminal or Slurm signals all of our processes, and the daemon ends them in order. */
    self_hold_requests();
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
        if (sockets_need_receipt)
            files_write_all(connection, "\n", 1);
        if (fork() == 0) {
            keep_only(connection);
            signal(SIGCHLD, SIG_DFL);
            serve(context);
            _exit(EXIT_SUCCESS);
        }
        close(connection);
    }
}

int fork_server_start(struct fork_server *server, void (*serve)(void *context), void *context,
                      const char *state)
{
    int ends[2];
    if (socket_pair(ends))
        return -1;
    int pid = fork();
    if (pid == 0)
        fork_on_request(ends[1], serve, context);
    files_close(&ends[1]);
    if (pid < 0) {
        files_close(&ends[0]);
        return -1;
    }
    *server = (struct fork_server){.pid = pid, .fd = ends[0]};
    return 0;
}

const char *fork_server_inherited_state(struct arena *arena)
{
    return NULL;
}

int fork_server_connect(const struct fork_server *server, struct channel *channel)
{
    int ends[2];
    if (socket_pair(ends))
        return -1;
    struct envelope envelope;
    struct cmsghdr *header = envelope_init(&envelope);
    header->cmsg_len = CMSG_LEN(sizeof(int));
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(header), &ends[1], sizeof(int));
    if (sendmsg(server->fd, &envelope.message, MSG_DONTWAIT) < 0)
        files_close(&ends[0]);
    else if (sockets_need_receipt)
        poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, RECEIPT_PATIENCE_MS);
    files_close(&ends[1]);
    *channel = (struct channel){ends[0], ends[0]};
    return ends[0] < 0 ? -1 : 0;
}

int64_t channel_receive(const struct channel *channel, void *bytes, size_t size,
                        const struct cancel_token *cancel, int milliseconds)
{
    struct pollfd watched[] = {{channel->output, POLLIN, 0}, {cancel ? cancel->fd : -1, POLLIN, 0}};
    poll(watched, COUNT_OF(watched), milliseconds);
    if (!watched[0].revents)
        return 0;
    ssize_t got = read(channel->output, bytes, size);
    return got > 0 ? got : -1;
}

void channel_close(struct channel *channel)
{
    files_close(&channel->input);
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
