/* BRIDGE: the whole file. */
#pragma once

#include "stats/significance.h"
