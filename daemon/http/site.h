/* The dashboard's files, from the copy of web/ that is compiled in. */
#pragma once

#include "http/message.h"

int site_serve(const struct http_request *request, struct http_reply *reply, struct error *error);
