# `make` builds build/docmill. The README lists the other targets.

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
WARNINGS := -Wall -Wextra -Wconversion -Werror
# Without contraction, sums of doubles are the same on every processor.
ALL_CFLAGS = $(DEFINES) $(CPPFLAGS) $(CFLAGS) -ffp-contract=off -MMD -MP

SOURCES := $(sort $(wildcard common/*/*.c stages/*.c stages/commands/*.c))
PROGRAM_SOURCES := $(filter %/main.c %_mpi.c,$(SOURCES))
LIBRARY_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out $(PROGRAM_SOURCES),$(SOURCES)))
PROGRAM_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(PROGRAM_SOURCES))
LIBRARY := $(BUILD)/libdocmill.a

.PHONY: all clean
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

clean:
	rm -rf $(BUILD)

include $(wildcard tests/*/rules.mk)
-include $(shell find $(BUILD) -name '*.d' -path '$(BUILD)/[cst]*' 2>/dev/null)
