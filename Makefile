# `make` builds build/docmill. The README lists the other targets.

ifneq ($(filter setup,$(MAKECMDGOALS)),)
# The other goals run in a second make, which starts only when their packages are there.
GOALS := $(filter-out setup,$(MAKECMDGOALS))
.PHONY: setup $(GOALS)
setup:
	@bash .ci/setup $(GOALS)
	@$(if $(GOALS),$(MAKE) --no-print-directory $(GOALS))
$(GOALS): setup
	@:
else

BUILD ?= build
CFLAGS ?= -O3 -g
PYTHON ?= /usr/bin/python3
PKG_CONFIG ?= pkg-config

# Where Open MPI is installed too, the plain names may be its.
MPICC ?= $(shell command -v mpicc.mpich || echo mpicc)
MPIRUN ?= $(shell command -v mpirun.mpich || echo mpirun)
ISAL ?= $(shell $(PKG_CONFIG) --exists libisal && echo yes)

LIBRARIES := -larchive -lz -lunistring -ljansson -lyaml -lcsv -llinear -lm -pthread
DEFINES := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Iinclude
ifeq ($(ISAL),yes)
DEFINES += -DHAVE_ISAL
LIBRARIES += -lisal
endif
# CI sets WERROR=-Werror. A newer compiler's warning must not stop a user's build.
WARNINGS := -Wall -Wextra -Wconversion $(WERROR)
# Without contraction, sums of doubles are the same on every processor.
ALL_CFLAGS = $(DEFINES) $(CPPFLAGS) $(CFLAGS) -ffp-contract=off -MMD -MP

SOURCES := $(sort $(wildcard common/*/*.c stages/*.c stages/commands/*.c))
PROGRAM_SOURCES := $(filter %/main.c %_mpi.c,$(SOURCES))
LIBRARY_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out $(PROGRAM_SOURCES),$(SOURCES)))
PROGRAM_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(PROGRAM_SOURCES))
LIBRARY := $(BUILD)/libdocmill.a

# For a second make: on all cores, unless this one was given -j.
ALL_CORES = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: all clean demo lint test
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/docmill

$(BUILD)/docmill: $(PROGRAM_OBJECTS) $(LIBRARY)
	$(MPICC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(LIBRARY): $(LIBRARY_OBJECTS)
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/%_mpi.o: %_mpi.c
	@mkdir -p $(@D)
	$(MPICC) $(ALL_CFLAGS) $(WARNINGS) -c -o $@ $<

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(WARNINGS) -c -o $@ $<

demo:
	@$(MAKE) $(ALL_CORES) -s all
	@bash data/demo.sh $(MPIRUN) $(BUILD)/docmill $(BUILD)/demo

# The sanitizers' own code sets off gcc's conversion warnings.
SANITIZED = BUILD=$(BUILD)/asan CFLAGS='$(SANITIZE)' WARNINGS=
test:
	@$(MAKE) $(ALL_CORES) -s all test-unit test-without-isal test-sim
	@$(MAKE) $(ALL_CORES) -s test-system
	@$(MAKE) $(ALL_CORES) -s $(SANITIZED) all test-unit test-sim
	@$(MAKE) $(ALL_CORES) -s $(SANITIZED) test-system PYTEST_FLAGS='-m sanitized'

lint:
	@PYTHON=$(PYTHON) bash .ci/lint $(DEFINES) $(filter -I%,$(shell $(MPICC) -show))

clean:
	rm -rf $(BUILD)

include $(wildcard tests/*/*.mk)
-include $(SOURCES:%.c=$(BUILD)/%.d) $(wildcard $(BUILD)/tests/*/*.d)
endif
