#pragma once

#include <stdint.h>

/* Since some fixed moment; it never goes back. */
int64_t runtime_nanoseconds(void);
