#include "unit/unit.h"

#include "common/base/file.h"
#include "common/base/memory.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void out_of_memory(void) {
    fputs("out of memory\n", stderr);
    abort();
}

void put_file(const char *path, Span content) {
    Error error;
    ck_assert_msg(file_write(path, content, &error), "%s", error.message);
}

static void enter_empty_directory(void) {
    char name[] = "test-XXXXXX";
    ck_assert(mkdtemp(name) && chdir(name) == 0);
}

int main(int argc, char **argv) {
    char scratch[] = "/tmp/docmill-unit-XXXXXX";
    if (argc != 1 || !mkdtemp(scratch) || chdir(scratch) != 0 || !setlocale(LC_CTYPE, "C.UTF-8"))
        return EXIT_FAILURE;

    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 120);
    tcase_add_checked_fixture(tests, enter_empty_directory, NULL);
    add_tests(tests);
    Suite *suite = suite_create(argv[0]);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);

    Error error;
    return file_remove_tree(scratch, &error) && failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
