#include "support/floats.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    int exponent, fraction;
} field_widths[] = {[FLOAT_F16] = {5, 10}, [FLOAT_BF16] = {8, 7}, [FLOAT_F32] = {8, 23}};

uint64_t encode_float(FloatFormat format, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    if (format == FLOAT_F64)
        return bits;

    int fraction = field_widths[format].fraction, width = field_widths[format].exponent;
    int bias = (1 << (width - 1)) - 1;
    uint64_t sign = bits >> 63 << (width + fraction);
    uint64_t infinity = ((UINT64_C(1) << width) - 1) << fraction;
    if (!isfinite(value))
        return sign | infinity | (isnan(value) ? UINT64_C(1) << (fraction - 1) : 0);

    /* The significand's leading 1, and a carry out of it, add themselves to the exponent. */
    int exponent = value == 0 || ilogb(value) < 1 - bias ? 1 - bias : ilogb(value);
    uint64_t significand = (uint64_t)nearbyint(ldexp(fabs(value), fraction - exponent));
    uint64_t magnitude = ((uint64_t)(exponent + bias - 1) << fraction) + significand;
    return sign | (magnitude < infinity ? magnitude : infinity);
}

double decode_float(FloatFormat format, uint64_t bits)
{
    double value;
    if (format == FLOAT_F64) {
        memcpy(&value, &bits, sizeof value);
        return value;
    }

    int fraction = field_widths[format].fraction, width = field_widths[format].exponent;
    int all_ones = (1 << width) - 1, bias = all_ones / 2;
    int exponent = (int)(bits >> fraction & (uint64_t)all_ones);
    double low = (double)(bits & ((UINT64_C(1) << fraction) - 1));
    if (exponent == all_ones)
        value = low == 0 ? INFINITY : NAN;
    else if (exponent == 0)
        value = ldexp(low, 1 - bias - fraction);
    else
        value = ldexp(low + ldexp(1, fraction), exponent - bias - fraction);
    return bits >> (width + fraction) & 1 ? -value : value;
}

static locale_t enter_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void leave_c_locale(locale_t previous)
{
    locale_t entered = uselocale(previous);
    if (entered != previous)
        freelocale(entered);
}

double read_double(const char *text, const char **end)
{
    locale_t previous = enter_c_locale();
    double value = strtod(text, (char **)end);
    leave_c_locale(previous);
    return value;
}

int write_double(char *text, size_t size, char conversion, int precision, double value)
{
    locale_t previous = enter_c_locale();
    int length = snprintf(text, size,
                          conversion == 'e'   ? "%.*e"
                          : conversion == 'f' ? "%.*f"
                                              : "%.*g",
                          precision, value);
    leave_c_locale(previous);
    return length;
}
