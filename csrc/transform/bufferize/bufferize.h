/* From tensors to memrefs. An update works on the buffer of the tensor that it updates, unless that
 * buffer is read-only or its old elements are still needed. The steps, in order:
 *
 *     prepare.c    rewrites the ops that only stand for others
 *     in_place.c   finds the conflicts, and puts a `bufferization.alloc_tensor` at each
 *     layouts.c    finds the tensors whose buffers may have gaps
 *     convert.c    replaces each tensor with its buffer
 *     release.c    frees each new buffer after its last use */
#pragma once

#include "transform/abi.h"
#include "transform/bufferize/flow.h"

typedef enum { LAYOUT_INFERRED, LAYOUT_IDENTITY, LAYOUT_DYNAMIC } BoundaryLayout;

typedef struct {
    bool converts_signatures;
    bool for_python; /* public functions follow the rules of abi.h for tensors */
    bool marks_disjoint_outputs;
    bool always_copies;
    bool only_annotates;
    BoundaryLayout layout; /* of the buffers that come from outside */
} BufferizeOptions;

/* Where the buffer of a function's result comes from. New ones belong to the caller, and no two
 * results share one. */
typedef struct {
    Ints arguments;
    bool may_be_new, may_be_slice;
    bool is_strided;
} ResultSummary;

/* What a call needs to know of its callee. */
typedef struct {
    Op *function;
    Type *signature; /* as it was, with tensors */
    Ops calls;
    bool is_entered; /* by the analysis, which starts from the worst case */
    bool *writes;    /* for each argument: in place, so its buffer must be the callee's alone */
    ResultSummary *results;
} Summary;

typedef struct {
    Context *ctx;
    Arena *arena;
    Op *module;
    BufferizeOptions options;
    LIST(Summary *) functions; /* those that have tensors */
    Map summaries;             /* by function */
    Map already_inserted;      /* each `insert_slice` whose source lies where it is to go */
    Map strided;               /* tensors whose buffers need a layout */
    Map globals;               /* by constant */
    Values allocations;        /* in the function that was converted last */
} Bufferizer;

/* pass.c */

Summary *summary_of_callee(const Bufferizer *z, const Op *call);
bool is_python_entry(const Bufferizer *z, const Op *function);

/* updates.c: what ops do with their tensor operands. */

Value *updated_result(const Use *use); /* which takes over the operand's buffer; or NULL */
Value *viewing_result(const Use *use); /* a cast, slice or reshape of the operand; or NULL */
/* Its result is a view of its source, or of a copy if the source turns out to have a layout. */
bool is_reshape(const Op *op);
bool touches_tensors(const Op *op);
bool reads_elements(const Use *use);
bool needs_only_shape(const Use *use);

/* All of the values that the operand's buffer goes on to, within its function. */
Targets buffer_successors(const Use *use);

/* Whether `op` is a gather or scatter whose one index vector may run on into other rows. */
bool may_leave_row(const Op *op);

/* The steps. */

void prepare_function(Op *function);
void place_copies(Bufferizer *z);
void infer_layouts(Bufferizer *z);
void convert_signature(Bufferizer *z, Summary *summary);
void convert_tensors(Bufferizer *z, Op *function);
void release_buffers(Bufferizer *z, Op *function);

/* layouts.c: a memref with the tensor's shape, and no layout or the most general one. */
Type *buffer_type(Type *tensor, bool is_strided);
