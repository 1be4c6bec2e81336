# Each kernel's speed on one core. Unlike the tests, it is built with the program's optimisation.

$(BUILD)/tests/bench/kernel: tests/bench/kernel.c $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(WARNINGS) $(LDFLAGS) -o $@ $< $(LIBRARY) $(LIBRARIES)
