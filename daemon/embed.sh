#!/bin/sh
# Prints the C source that base/assets.h declares. Usage: embed.sh ROOT FILE...
set -eu
cd "$1"
shift
paths=$(printf '%s\n' "$@" | LC_ALL=C sort)

echo '#include "base/assets.h"'
number=0
for path in $paths; do
    number=$((number + 1))
    test -r "$path"
    echo "static const unsigned char file${number}[] = {"
    od -An -v -tu1 "$path" | sed 's/[0-9][0-9]*/&,/g'
    echo '0};'
done

echo 'const struct asset assets[] = {'
number=0
for path in $paths; do
    number=$((number + 1))
    echo "{\"$path\", (const char *)file$number, sizeof file$number - 1},"
done
echo '{0}};'
