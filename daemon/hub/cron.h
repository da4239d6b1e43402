#include "hub/scheduler.h" /* BRIDGE */
