/* Part of posix.h. MinGW's own takes a path to be in the user's code page. */
#pragma once

char *dirname(char *path) POSIX(dirname);
