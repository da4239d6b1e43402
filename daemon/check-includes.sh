#!/bin/sh
# Holds the layers of docs/architecture.md: which folder may include which, and which may use a
# library or the operating system directly. Prints each line that breaks a rule, and then fails.
# os/windows/include stands in for the system's own headers, so it is outside the layers.
set -eu
cd "${1:-$(dirname "$0")}"

# shellcheck disable=SC2016 # the dollar signs are awk's
find . \( -name node_modules -o -path ./os/windows/include \) -prune -o -name '*.[ch]' -print | LC_ALL=C sort | xargs awk '
function allow(table, name, folders,    list, count, i) {
    count = split(folders, list, " ")
    for (i = 1; i <= count; i++) table[name, list[i]] = 1
}
function refuse(why) {
    printf "%s:%d: %s\n", substr(FILENAME, 3), FNR, why
    failed = 1
}
BEGIN {
    data = "base os stats model"
    specs = data " workloads runtimes spec"
    allow(may, "os", "base")
    allow(may, "stats", "base")
    allow(may, "model", "base stats")
    allow(may, "worker", data)
    allow(may, "workloads", data " worker")
    allow(may, "runtimes", data " workloads")
    allow(may, "spec", specs)
    allow(may, "testfiles", data " workloads runtimes")
    allow(may, "imports", specs)
    allow(may, "projects", specs)
    allow(may, "runner", specs " testfiles imports projects")
    allow(may, "protocol", data)
    allow(may, "agent", specs " runner protocol")
    allow(may, "analysis", specs)
    allow(may, "formats", specs " analysis")
    allow(may, "store", data)
    hub = specs " projects runner protocol analysis imports formats store"
    allow(may, "hub", hub)
    allow(may, "http", data " protocol")
    allow(may, "api", hub " hub http")
    allow(may, "cmd", hub " hub http api agent testfiles worker")

    json = "base model spec protocol imports store http api cmd"
    allow(uses, "jansson.h", json)
    allow(uses, "base/json.h", json)
    allow(uses, "sqlite3.h", "store")
    allow(uses, "store/db.h", "store")
    allow(uses, "microhttpd.h", "http")
    allow(uses, "curl/curl.h", "protocol")
    for (pair in uses) {
        split(pair, parts, SUBSEP)
        restricted[parts[1]] = 1
    }
}
FNR == 1 {
    split(FILENAME, parts, "/")
    folder = parts[2]
}
/^#include/ {
    header = substr($2, 2, length($2) - 2)
    split(header, parts, "/")
    if (header in restricted && !((header, folder) in uses))
        refuse(folder "/ may not use " header)
    else if ($2 ~ /^"/ && parts[1] != folder && !((folder, parts[1]) in may))
        refuse(folder "/ may not include " parts[1] "/")
    else if (parts[1] != folder && header ~ /^(os|workloads|runtimes)\/.*\//)
        refuse(header " is private to " parts[1] "/")
    else if (folder != "os" && header ~ /^(linux\/|gnu\/|mntent|malloc|sys\/(eventfd|epoll|prctl|random|syscall|sysmacros))/)
        refuse("only os/ may use " header)
}
folder != "os" && /"\/(proc|sys|dev\/shm)\// { refuse("only os/ may know this path") }
END { exit failed }
'
