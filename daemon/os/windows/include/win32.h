/* The headers of Windows, without those of their macros whose names benchd uses too. */
#pragma once

#pragma push_macro("OPTIONAL")
#undef OPTIONAL
#define WIN32_LEAN_AND_MEAN
#define NOGDI

#include <winsock2.h>

#include <mswsock.h>
#include <windows.h>
#include <ws2tcpip.h>
#ifdef WITH_ALL_OF_WIN32
#include <bcrypt.h>
#include <psapi.h>
#include <sddl.h>
#include <timeapi.h>
#include <winioctl.h>
#include <winternl.h>
#endif

#undef OPTIONAL
#pragma pop_macro("OPTIONAL")
#undef ERROR_BUSY
#undef ERROR_NOT_FOUND
