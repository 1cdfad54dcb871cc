#include "runtime/copy.h"

#include <string.h>

#include "ir/type.h"

/* Strides count bytes. */
typedef struct {
    char *first;
    int64_t strides[MAX_RANK];
} Side;

/* Each position in `sizes` holds a run of `bytes`. */
typedef struct {
    int64_t rank, bytes;
    const int64_t *sizes;
} Shape;

static Side side_of(const Descriptor *memref, Shape shape)
{
    Side side = {.first = memref->buffer + memref->offset * shape.bytes};
    for (int d = 0; d < shape.rank; d++)
        side.strides[d] = memref->sizes_and_strides[shape.rank + d] * shape.bytes;
    return side;
}

/* Inlined with a constant size, this moves each element in one instruction. */
static inline void copy_row(const char *from, int64_t from_step, char *to, int64_t to_step,
                            int64_t count, size_t bytes)
{
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * to_step, from + i * from_step, bytes);
}

static void copy_from(int d, Shape shape, const Side *source, const char *from, const Side *target,
                      char *to)
{
    int64_t from_step = source->strides[d], to_step = target->strides[d], count = shape.sizes[d];
    if (d + 1 < shape.rank)
        for (int64_t i = 0; i < count; i++)
            copy_from(d + 1, shape, source, from + i * from_step, target, to + i * to_step);
    else if (shape.bytes == 4)
        copy_row(from, from_step, to, to_step, count, 4);
    else if (shape.bytes == 8)
        copy_row(from, from_step, to, to_step, count, 8);
    else
        copy_row(from, from_step, to, to_step, count, (size_t)shape.bytes);
}

static void copy_all(Shape shape, const Side *source, const Side *target)
{
    copy_from(0, shape, source, source->first, target, target->first);
}

static bool lies_below(Shape shape, const Side *a, const Side *b)
{
    int64_t reach = shape.bytes;
    for (int d = 0; d < shape.rank; d++)
        reach += (shape.sizes[d] - 1) * (max_int(a->strides[d], 0) - min_int(b->strides[d], 0));
    return (uintptr_t)a->first + (uintptr_t)reach <= (uintptr_t)b->first;
}

static int32_t copy_staged(Call *call, Shape shape, const Side *source, const Side *target)
{
    int64_t factors[MAX_RANK + 1] = {shape.bytes};
    memcpy(factors + 1, shape.sizes, sizeof(int64_t) * (size_t)shape.rank);
    Side staged = {.first = runtime_allocate(call, factors, shape.rank + 1, 1)};
    if (!staged.first)
        return 1;
    for (int64_t d = shape.rank - 1, stride = shape.bytes; d >= 0; stride *= shape.sizes[d--])
        staged.strides[d] = stride;
    copy_all(shape, source, &staged);
    copy_all(shape, &staged, target);
    runtime_release(call, staged.first);
    return 0;
}

int32_t runtime_copy(Call *call, const Descriptor *source, const Descriptor *target, int64_t rank,
                     int64_t element_bytes)
{
    Shape shape = {rank, element_bytes, source->sizes_and_strides};
    for (int d = 0; d < rank; d++)
        if (shape.sizes[d] == 0)
            return 0;
    Side from = side_of(source, shape), to = side_of(target, shape);
    for (; shape.rank > 0; shape.rank--) {
        int64_t d = shape.rank - 1;
        if (shape.sizes[d] != 1 && (from.strides[d] != shape.bytes || to.strides[d] != shape.bytes))
            break;
        shape.bytes *= shape.sizes[d];
    }
    if (shape.rank == 0)
        memmove(to.first, from.first, (size_t)shape.bytes);
    else if (lies_below(shape, &from, &to) || lies_below(shape, &to, &from))
        copy_all(shape, &from, &to);
    else
        return copy_staged(call, shape, &from, &to);
    return 0;
}

void runtime_clear(void *buffer, int64_t bytes)
{
    memset(buffer, 0, (size_t)bytes);
}
