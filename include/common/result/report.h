/* The sections of a run's report. Each adds itself to a page.h page, or nothing if it is empty. */
#pragma once

#include "common/learn/evaluation.h"
#include "common/result/order.h"
#include "common/result/trace.h"

/* Each rank's activity along the run, the fill of the windows, and the ranks' totals. */
void report_add_timelines(Buffer *page, const Recording *recording);

/* Each superstep beside its prediction, w + h*g + l. */
void report_add_supersteps(Buffer *page, const Recording *recording);

/* A run's rows, where the chief can read them. */
typedef struct {
    const Order *order;
    Journals *journals;
    Pulse pulse;
} Rows;

/* The columns with the largest sums or, for `labels`, with the most documents. `names` has one a
 * line. */
bool report_add_top_columns(Buffer *page, const Rows *rows, Span names, bool labels, Error *error);

/* `warnings` are encoded Warnings, which come first. */
bool report_add_problems(Buffer *page, const Rows *rows, Span warnings, Error *error);

void report_add_confusions(Buffer *page, const Evaluation *evaluation);
