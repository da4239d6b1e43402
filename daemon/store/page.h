#include "store/store.h" /* BRIDGE */
