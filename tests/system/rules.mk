# The real program under the real launcher. `make test-system PYTEST_FLAGS='-k resume'` runs a few.

.PHONY: test-system

test-system: $(BUILD)/docmill
	DOCMILL=$(abspath $<) MPIRUN=$(MPIRUN) PYTHONDONTWRITEBYTECODE=1 \
	    $(PYTHON) -m pytest -q -p no:cacheprovider tests/system $(PYTEST_FLAGS)
