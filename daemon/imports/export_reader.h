#include "imports/import.h" /* BRIDGE */
