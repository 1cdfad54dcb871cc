/* Makes a module tell runtime/recorder.h which lane touches which element. */
#pragma once

#include "dialect/ops.h"

/* Each is a call of `runtime_record`, with the number of a site and up to three details. */
typedef enum {
    EVENT_BUFFER, /* its address, the bytes of an element, and its offset */
    EVENT_AXIS,   /* the size and the stride of that buffer's next dimension */
    EVENT_STEP,   /* how many lanes the access has; all are off until they touch something */
    EVENT_TOUCH,  /* the lane, the buffer's address, and the element's distance from it in bytes */
} Event;

enum { EVENT_DETAILS = 3 };

/* An access, or a place where a buffer comes into being. */
typedef struct {
    Op *op; /* the traced function, for one of its arguments */
    /* Its name; for an access, that of the argument that it is known to view, or "". */
    const char *buffer;
} Site;

typedef LIST(Site) Sites;

/* Takes the threads out of a module that has not been vectorized yet. */
void keep_to_one_thread(Op *module);

/* For a module of vector IR, and the name of the function that will be called. The code holds the
 * address of `recorder`, so it is of no use to another process. */
Sites trace_accesses(Op *module, const char *name, void *recorder);
