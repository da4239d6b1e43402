/* What basic/ needs of macos/ or generic/, beside the functions of os.h that those have. */
#pragma once

#include "os/os.h"

extern const char system_sync_method[];
