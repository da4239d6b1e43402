#include "store/runs.h" /* BRIDGE */
