#!/bin/sh
# Prints sources.am, the lists of source files that Automake needs. ./dev generate calls this.
set -eu
cd "$(dirname "$0")/.."

# list_matching VARIABLE PATTERN FOLDER...
list_matching() {
    printf '\n%s =' "$1"
    pattern=$2
    shift 2
    # The files with a main() are listed with their programs, in Makefile.am.
    find "$@" -name node_modules -prune -o -type f -print | grep -E "$pattern" |
        grep -vxE 'daemon/cmd/(benchd|agent|worker|registry|generate)\.c' | LC_ALL=C sort |
        while read -r file; do printf ' \\\n\t%s' "$file"; done
    echo
}

# list VARIABLE FOLDER...
list() {
    variable=$1
    shift
    list_matching "$variable" '\.([ch]|def)$' "$@"
}

echo '# Written by ./dev generate.'
list libcore_a_SOURCES daemon/base daemon/os/*.[ch] daemon/stats daemon/model \
    daemon/worker daemon/workloads daemon/runtimes daemon/spec daemon/testfiles daemon/imports \
    daemon/projects daemon/runner daemon/protocol daemon/agent
list LINUX_LAYER daemon/os/posix/*.c daemon/os/linux daemon/os/gnutls
list MACOS_LAYER daemon/os/posix/*.c daemon/os/posix/basic daemon/os/absent daemon/os/macos
list POSIX_LAYER daemon/os/posix daemon/os/absent daemon/os/gnutls
list WINDOWS_LAYER daemon/os/windows daemon/os/absent
list libhub_a_SOURCES daemon/analysis daemon/formats daemon/store daemon/hub \
    daemon/http daemon/api
list libcmd_a_SOURCES daemon/cmd/options.c daemon/cmd/program.[ch] daemon/cmd/self_test.c
list HUB_COMMANDS daemon/cmd/backup.c daemon/cmd/serve.c
list UNIT_TESTS tests/unit
list_matching SCRIPT_RUNNERS '(\.js|\.py|/package.*\.json|\.npmrc)$' daemon/runtimes
list_matching GO_RUNNER '\.(go|mod)$' daemon/runtimes/go
# /catalog/source shows parts of these.
list_matching TIMED_CODE \
    '(\.go|\.py|/(strategies|patterns|bun|deno)/.*\.js|/(native|blocking|pooled|queue|aio|iocp|io_uring|submitter|copying|tree)\.c)$' \
    daemon/runtimes daemon/workloads daemon/os
