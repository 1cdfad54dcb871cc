/* Debug information by which a reader of the assembly can tell each instruction's op. */
#include <llvm-c/DebugInfo.h>

#include "codegen/translation.h"

static void dispose_builder(void *builder)
{
    LLVMDisposeDIBuilder(builder);
}

void begin_line_table(Translation *t)
{
    t->debug = LLVMCreateDIBuilder(t->module);
    defer(dispose_builder, t->debug);
    t->debug_file = LLVMDIBuilderCreateFile(t->debug, "ops", 3, "", 0);
    LLVMDIBuilderCreateCompileUnit(t->debug, LLVMDWARFSourceLanguageC, t->debug_file, "", 0, true,
                                   "", 0, 0, "", 0, LLVMDWARFEmissionLineTablesOnly, 0, false,
                                   false, "", 0, "", 0);
    static const char flag[] = "Debug Info Version";
    LLVMValueRef version =
        LLVMConstInt(LLVMInt32TypeInContext(t->context), LLVMDebugMetadataVersion(), false);
    LLVMAddModuleFlag(t->module, LLVMModuleFlagBehaviorWarning, flag, sizeof flag - 1,
                      LLVMValueAsMetadata(version));
}

void note_line(Translation *t, LLVMValueRef function, const Op *op)
{
    if (!t->debug)
        return;
    LLVMMetadataRef scope = op ? LLVMGetSubprogram(function) : NULL;
    if (op && !scope) {
        LLVMMetadataRef type =
            LLVMDIBuilderCreateSubroutineType(t->debug, t->debug_file, NULL, 0, LLVMDIFlagZero);
        scope = LLVMDIBuilderCreateFunction(t->debug, t->debug_file, "f", 1, "", 0, t->debug_file,
                                            0, type, false, true, 0, LLVMDIFlagZero, true);
        LLVMSetSubprogram(function, scope);
    }
    LLVMSetCurrentDebugLocation2(
        t->builder,
        op ? LLVMDIBuilderCreateDebugLocation(t->context, (unsigned)op->loc.column, 0, scope, NULL)
           : NULL);
}

void end_line_table(Translation *t)
{
    LLVMDIBuilderFinalize(t->debug);
}
