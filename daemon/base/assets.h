/* Files of web/ and schema/, compiled into the daemon by daemon/embed.sh. A request can therefore
 * reach no other file, and an installed daemon cannot lose its page or its migrations. */
#pragma once

#include <string.h>

struct asset {
    const char *path; /* from the project's root */
    const char *data; /* followed by a zero byte */
    size_t length;
};

/* Sorted by path; ends with an empty entry. */
extern const struct asset assets[];

/* NULL when there is no such file. */
static inline const struct asset *asset_find(const char *path)
{
    const struct asset *asset = assets;
    while (asset->path && strcmp(asset->path, path) != 0)
        asset++;
    return asset->path ? asset : NULL;
}
