/* BRIDGE: this whole file. */
#pragma once

#include "hub/history.h"
