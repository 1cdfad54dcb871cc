/* Every attribute that vecir puts on the ops of other dialects. Printed IR holds these names, so a
 * name never gets another meaning. An attribute that is not listed here has no effect. */
#pragma once

/* The marks, which say what the author allows. They stand on a counted loop: an `scf.for` over
 * index with step 1, or an `scf.while` that is one but for its exits. */
#define LANES_ATTR "vecir.lanes"             /* it may be reordered; an integer is the width */
#define PARALLEL_ATTR "vecir.parallel"       /* it runs on threads */
#define INDEPENDENT_ATTR "vecir.independent" /* no two iterations share an element */
#define REORDER_ATTR "vecir.reorder"         /* as `vecir.lanes`, but it never warns */

/* Beside `vecir.parallel`, on the loops of a linalg op, an `scf.parallel` or an `scf.forall`. */
#define OFFERED_ATTR "vecir.offered"     /* one thread is no cause for a warning */
#define RACE_FREE_ATTR "vecir.race_free" /* accesses that no analysis can follow never conflict */

/* On loops, from the compiler. */
#define LARGE_ATTR "vecir.large"         /* expect arrays that fail the op `vecir.small` */
#define LONG_ATTR "vecir.long"           /* expect hundreds of iterations, even inside another */
#define WIDTH_ATTR "vecir.width"         /* it is short, and runs wholly in SIMD of this width */
#define FINAL_ATTR "vecir.final"         /* the loop optimizer has been through it */
#define FALLBACK_ATTR "vecir.fallback"   /* it runs only the iterations that a faster one cannot */
#define REMAINDER_ATTR "vecir.remainder" /* as a fallback, but it runs often and is optimized */
#define RESUMES_ATTR "vecir.resumes"     /* it goes back and forth between those two */
#define ONE_PASS_ATTR "vecir.one_pass"   /* each iteration goes further along an array */
#define BRIEF_ATTR "vecir.brief"         /* it runs at most once for each lane or bit */

/* On a loop, and then on its selects: they go either way by chance, and must not become branches.
 */
#define UNPREDICTABLE_ATTR "vecir.unpredictable"

/* On an `scf.if`. */
#define COLD_ATTR "vecir.cold"            /* its first branch is rarely taken */
#define PRIVATE_COPY_ATTR "vecir.private" /* it gives an array, or one thread's copy of it */

/* On a branch, a loop or a linalg op: the source has no such thing, so the report does not mention
 * it. */
#define IMPLICIT_ATTR "vecir.implicit"

/* On an op that loads, stores, joins or splits the words of a number: in scalar code LLVM makes one
 * access of them all, so the op costs nothing there. */
#define MERGED_ATTR "vecir.merged"

/* On an op with an i1 result: a loop may test it on entry, and take it as true from then on. */
#define USUAL_ATTR "vecir.usual"

/* On an `arith.minnumf` or `maxnumf`: a signalling NaN gives NaN, as in C. Without it, that
 * depends on the CPU. */
#define SIGNALS_ATTR "vecir.signals"

/* On a `vecir.index` in a loop that is on its way to SIMD: it becomes a guard. */
#define GUARDED_ATTR "vecir.guarded"

/* On a `vecir.index`: it keeps a vector in its row, so its error says how to allow otherwise. */
#define ROW_END_ATTR "vecir.row_end"

/* On a gather or scatter: the base spans fewer than 2^31 elements, so offsets fit 32 bits. */
#define SMALL_BASE_ATTR "vecir.small_base"

/* On a gather, a position and a length: each lane's element is at that position among so many
 * neighbours in its row, which other gathers read too. */
#define NEIGHBOURS_ATTR "vecir.neighbours"

/* On a gather whose indices are not negative: its row may be short enough for registers. An integer
 * says that all indices are below it. */
#define TABLE_ATTR "vecir.table"

/* On a compressstore: a whole vector's worth of elements from its index on may be overwritten. */
#define MAY_OVERWRITE_ATTR "vecir.may_overwrite"

/* On an allocation: nothing reads what has not been written, so it need not start as zeros. */
#define SCRATCH_ATTR "vecir.scratch"

/* On an allocation: no op frees it, so `free-arrays` does. */
#define TEMPORARY_ATTR "vecir.temporary"

/* On the address of a buffer: nothing is written through it. */
#define COMPARED_ONLY_ATTR "vecir.compared"

/* On a linalg op: an output shares memory only with inputs that are the same value, read through
 * the same map. */
#define DISJOINT_OUTPUTS_ATTR "vecir.disjoint_outputs"

/* On a linalg op: an index that its maps compute may be out of range, and must be checked. */
#define CHECKED_MAPS_ATTR "vecir.checked"

/* On an argument or an allocation: its name in messages. */
#define NAME_ATTR "vecir.name"

/* On an argument: expect it to fit the caches. */
#define CACHED_ATTR "vecir.cached"

/* On an argument: the function may write to it. */
#define WRITTEN_ATTR "vecir.written"

/* On an argument that was a tensor. Nothing else may change its array during the call, and it
 * comes back whole or not at all. */
#define TENSOR_ATTR "vecir.tensor"

/* On an `llvm.func` that Python may call: the function type that it had, and a list with the
 * dictionaries of its arguments. */
#define ENTRY_TYPE_ATTR "vecir.type"
#define ENTRY_ARGUMENTS_ATTR "vecir.arguments"
