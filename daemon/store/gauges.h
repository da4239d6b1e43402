#include "store/machines.h" /* BRIDGE */
