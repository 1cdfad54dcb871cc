# The libFuzzer target for IR text. It stops at the first fault, and writes the input to
# build/fuzz-text/. `build/fuzz-text/fuzzer FILE` repeats it. The corpus is kept between runs.

FUZZ_CC ?= clang-22
FUZZ_TEXT_SECONDS ?= 1800
FUZZ_TEXT = build/fuzz-text$(if $(LLVM_CONFIG),-$(notdir $(LLVM_CONFIG)))
FUZZ_TEXT_CFLAGS = -std=c11 -D_GNU_SOURCE -Icsrc -O1 -gline-tables-only -Wall -Wextra -Werror \
    -Wno-missing-field-initializers -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_TEXT_OBJECTS = $(patsubst %.c,$(FUZZ_TEXT)/%.o,\
    $(filter-out csrc/python/%,$(filter %.c,$(C_FILES))))
ask_llvm = $(shell $(BIN)/python -c 'import setup; llvm = setup.find_llvm(); print($(1))')

.PHONY: fuzz-text

fuzz-text: $(FUZZ_TEXT)/fuzzer $(FUZZ_TEXT)/seeds
	mkdir -p $(FUZZ_TEXT)/corpus
	cd $(FUZZ_TEXT) && ./fuzzer corpus seeds -dict=dictionary -max_len=4096 -mutate_depth=3 \
	    -entropic_scale_per_exec_time=1 -rss_limit_mb=4096 -timeout=600 \
	    -max_total_time=$(FUZZ_TEXT_SECONDS) -print_final_stats=1

$(FUZZ_TEXT)/seeds: | build $(VENV)/has-test
	$(BIN)/python -m tests.fuzz.text_seeds $(FUZZ_TEXT)

$(FUZZ_TEXT)/fuzzer: $(FUZZ_TEXT_OBJECTS)
	$(FUZZ_CC) $(FUZZ_TEXT_CFLAGS) -fsanitize=fuzzer $^ $(call ask_llvm,*llvm.link_flags) -o $@

# Comparisons are not traced: the dictionary has the words, and tracing would halve the speed.
$(FUZZ_TEXT)/csrc/%.o: FLAGS = -fsanitize-coverage=inline-8bit-counters,pc-table
$(FUZZ_TEXT)/csrc/codegen/%.o: INCLUDES = -isystem $(call ask_llvm,llvm.include_dir)

$(FUZZ_TEXT)/%.o: %.c
	@mkdir -p $(@D)
	@$(FUZZ_CC) $(FUZZ_TEXT_CFLAGS) $(FLAGS) $(INCLUDES) -MMD -MP -c $< -o $@

-include $(FUZZ_TEXT_OBJECTS:.o=.d)
