/* Binary floating-point formats as bit patterns, and their text whatever the locale. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum { FLOAT_F16, FLOAT_BF16, FLOAT_F32, FLOAT_F64 } FloatFormat;

/* Rounds to nearest, ties to even. */
uint64_t encode_float(FloatFormat format, double value);
double decode_float(FloatFormat format, uint64_t bits);

double read_double(const char *text, const char **end);

/* As snprintf does with the conversion 'e', 'f' or 'g'. */
int write_double(char *text, size_t size, char conversion, int precision, double value);
