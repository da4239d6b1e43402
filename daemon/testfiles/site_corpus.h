/* The corpus `site`: a made-up documentation site of HTML, CSS, JavaScript, SVG and fonts. It is
 * built with integer arithmetic only, so it is the same on every machine. Runs on it are compared
 * across releases, so it must never change. */
#pragma once

#include <stdint.h>

#define SITE_FILES 170

int64_t site_file_size(int64_t index);
/* Fills site_file_size(index) bytes. */
void site_generate(int64_t index, char *out);
