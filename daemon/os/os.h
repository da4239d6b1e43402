/* All that benchd needs of the operating system. */
#pragma once

#include "os/activity.h"
#include "os/cancel.h"
#include "os/command.h"
#include "os/disk.h"
#include "os/files.h"
#include "os/machine.h"
#include "os/memory.h"
#include "os/process.h"
#include "os/supervisor.h"
