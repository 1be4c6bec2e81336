#include "stages/commands/commands.h"

#include "common/base/figures.h"
#include "common/match/counter.h"
#include "stages/commands/product.h"

static void count_terms(void *counter, const Prose *prose, Row *row) {
    counter_count(counter, prose->text, row);
}

static bool suits_dictionary(const Config *config, const Glossary *glossary, Error *error) {
    if (config->format == FORMAT_CSV && glossary->column_count > MOST_CSV_COLUMNS)
        return FAIL(error,
                    "a table of %s columns is too wide for a spreadsheet (the limit is %s); use a "
                    "sparse format: --format npz, mtx, svmlight or jsonl",
                    count_figure(glossary->column_count).text, count_figure(MOST_CSV_COLUMNS).text);
    bool needs_counts = config->weight == WEIGHT_TFIDF || config->weight == WEIGHT_BINARY;
    return !needs_counts || glossary->kind != DICTIONARY_WEIGHTS ||
           FAIL(error, "this --weight needs counts, and a weighted dictionary gives a score; add "
                       "--by term");
}

static int make_matrix(Run *run, const Glossary *glossary) {
    Crew *crew = run->crew;
    const Config *config = run->config;
    Error error;
    if (crew->rank == CHIEF && !suits_dictionary(config, glossary, &error)) {
        crew_fail(crew, STATUS_USAGE, &error);
        return STATUS_USAGE;
    }
    Counter *counter =
        ranks_hold(run->split.profilers, crew->rank)
            ? counter_create(buffer_span(&glossary->image), config->kernel, crew_pulse(crew))
            : NULL;
    Product product = {.profiling = {count_terms, counter},
                       .format = config->format,
                       .weighting = {config->weight, config->sublinear, NULL}};
    if (crew->rank == CHIEF)
        product_describe(&product, config, glossary);
    int status = product_make(run, &product);
    json_decref(product.settings);
    if (counter)
        counter_free(counter);
    return status;
}

int command_profile(Crew *crew, const Config *config) {
    Run run;
    Glossary glossary = {0};
    int status = STATUS_FAILED;
    if (run_begin(&run, crew, config) &&
        glossary_load(&glossary, crew, run.split.profilers, config))
        status = make_matrix(&run, &glossary);
    glossary_free(&glossary);
    run_end(&run);
    return status;
}
