#include "common/result/slice.h"

#include <fcntl.h>
#include <stdlib.h>

/* Large enough to make system calls rare, and small enough to stay in the cache. */
enum { FLUSH_BYTES = 128 << 10 };

typedef struct {
    const Format *format; /* NULL if the file is left out */
    File file;            /* closed while measuring */
    Buffer pending[MOST_STREAMS];
    uint64_t starts[MOST_STREAMS];
    StreamSum *sums;
} Part;

typedef struct {
    const Sheet *sheet;
    Part parts[SHEET_FILES];
    bool started;
    RowRoom row_room;
    WeightRoom weight_room;
} Layer;

const Format *sheet_format(const Sheet *sheet, size_t file) {
    return file == DOCUMENTS_FILE  ? &DOCUMENTS_FORMAT
           : file == PROBLEMS_FILE ? &PROBLEMS_FORMAT
                                   : format_of(sheet->format);
}

static bool flush(Part *part, size_t at_least, Error *error) {
    for (size_t stream = 0; stream < part->format->streams; stream++) {
        Span bytes = buffer_span(&part->pending[stream]);
        StreamSum *sum = &part->sums[stream];
        if (bytes.size < at_least)
            continue;
        if (part->file.path &&
            !file_write_at(&part->file, part->starts[stream] + sum->size, bytes, error))
            return false;
        sum->crc = part->format->frame ? crc32_of(sum->crc, bytes) : 0;
        sum->size += bytes.size;
        part->pending[stream].size = 0;
    }
    return true;
}

static bool columns_fit(const Sheet *sheet, const Row *row) {
    uint32_t highest = 0;
    for (size_t at = 0; at < row->size; at++)
        highest = GREATER(highest, row->columns[at]);
    return row->size == 0 || highest < sheet->columns;
}

static bool lay_item(void *context, const Item *item, Position position, Error *error) {
    Layer *layer = context;
    const Sheet *sheet = layer->sheet;
    Part *matrix = &layer->parts[MATRIX_FILE];
    Line line = {.item = item, .position = position};
    if (matrix->format && item->kind == ITEM_ROW) {
        line.row = item_row(item, &layer->row_room);
        bool looks_up = matrix->format->names_columns || sheet->weighting.idf;
        if (looks_up && !columns_fit(sheet, &line.row))
            return FAIL(error, "the journal holds a row of another dictionary");
        weights_apply(&sheet->weighting, &line.row, &layer->weight_room);
    }
    if (!layer->started && matrix->format && matrix->format->offset)
        for (size_t stream = 0; stream < matrix->format->streams; stream++)
            matrix->starts[stream] = matrix->format->offset(sheet, stream, position);
    layer->started = true;
    for (Part *part = layer->parts; part < layer->parts + SHEET_FILES; part++) {
        if (!part->format || (item->kind != ITEM_ROW && !part->format->takes_problems))
            continue;
        part->format->line(sheet, &line, part->pending);
        if (!flush(part, FLUSH_BYTES, error))
            return false;
    }
    return true;
}

static bool open_part(Part *part, const char *directory, Error *error) {
    char *path = memory_format("%s/%s", directory, part->format->file);
    bool opened = file_open(&part->file, path, O_WRONLY, error);
    free(path);
    return opened;
}

static bool end_part(Part *part, Error *error) {
    return !part->format ||
           (flush(part, 1, error) && (!part->file.path || file_sync(&part->file, error)) &&
            file_close(&part->file, error));
}

bool slice_write(const SliceJob *job, const char *directory, const uint64_t *starts,
                 SliceSums *sums, Error *error) {
    Layer layer = {.sheet = job->sheet};
    *sums = (SliceSums){0};
    bool good = true;
    for (size_t file = 0; good && file < SHEET_FILES; file++) {
        Part *part = &layer.parts[file];
        const Format *format = sheet_format(job->sheet, file);
        if (!directory && format->offset)
            continue;
        *part = (Part){format, .starts = {starts[file]}, .sums = sums->streams[file]};
        good = !directory || open_part(part, directory, error);
    }
    good = good &&
           order_visit(job->order, job->journals, job->slice, lay_item, &layer, job->pulse, error);
    for (Part *part = layer.parts; part < layer.parts + SHEET_FILES; part++) {
        good = good && end_part(part, error);
        file_abandon(&part->file);
        for (size_t stream = 0; stream < MOST_STREAMS; stream++)
            buffer_free(&part->pending[stream]);
    }
    row_room_free(&layer.row_room);
    weight_room_free(&layer.weight_room);
    return good;
}

bool slice_measure(const SliceJob *job, SliceSums *sums, Error *error) {
    return slice_write(job, NULL, (uint64_t[SHEET_FILES]){0}, sums, error);
}
