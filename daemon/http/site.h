/* The dashboard's files, from the copy of web/ that is compiled in. */
#pragma once

#include "http/message.h"

/* `path` is the request's, less a proxy's prefix. */
int site_serve(const struct http_request *request, const char *path, struct http_reply *reply,
               struct error *error);
