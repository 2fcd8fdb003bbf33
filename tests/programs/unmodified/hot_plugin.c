/* A library whose one function is named by WORK. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "../spin.h"

void WORK(double seconds) { spin(seconds); }
