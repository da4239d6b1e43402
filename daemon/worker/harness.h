#include "worker/work.h" /* BRIDGE */
