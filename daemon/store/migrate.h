#include "store/db.h" /* BRIDGE */
