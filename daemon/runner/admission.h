#include "runner/host.h" /* BRIDGE */
