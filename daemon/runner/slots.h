#include "runner/runner.h" /* BRIDGE */
