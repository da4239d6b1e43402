#pragma once

#include "win32.h"

#include_next <uv.h>
