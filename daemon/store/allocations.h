#include "store/queue.h" /* BRIDGE */
