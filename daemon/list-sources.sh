#!/bin/sh
# Prints sources.am, the lists of C files that Automake needs. ./dev generate calls this.
set -eu
cd "$(dirname "$0")/.."

# list VARIABLE FOLDER...
list() {
    printf '\n%s =' "$1"
    shift
    # The files with a main() are listed with their programs, in Makefile.am.
    find "$@" -name node_modules -prune -o -name '*.[ch]' -print -o -name '*.def' -print |
        grep -vxE 'daemon/cmd/(benchd|agent|worker|registry|generate)\.c' | LC_ALL=C sort |
        while read -r file; do printf ' \\\n\t%s' "$file"; done
    echo
}

echo '# Written by ./dev generate.'
list libcore_a_SOURCES daemon/base daemon/os daemon/stats daemon/model daemon/worker \
    daemon/workloads daemon/runtimes daemon/spec daemon/testfiles daemon/runner daemon/protocol \
    daemon/agent
list libhub_a_SOURCES daemon/analysis daemon/imports daemon/formats daemon/store daemon/hub \
    daemon/http daemon/api
list libcmd_a_SOURCES daemon/cmd
list UNIT_TESTS tests/unit
