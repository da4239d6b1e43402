#include "store/tables.h" /* BRIDGE */
