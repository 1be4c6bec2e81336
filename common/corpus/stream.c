#include "common/corpus/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

bool reading_goes_on(Reading *reading, size_t work) {
    reading->work += work;
    if (reading->work >= PULSE_BYTES && !reading->failure) {
        reading->work = 0;
        if (!pulse_beat(reading->pulse))
            reading->failure = "reading was stopped";
    }
    return !reading->failure;
}

void stream_start(Stream *stream, Reading *reading, uint64_t size) {
    Buffer kept = {stream->ahead.data, 0, stream->ahead.capacity};
    if (kept.capacity > 8 * STREAM_PIECE)
        buffer_free(&kept);
    *stream = (Stream){.reading = reading, .size = size, .ahead = kept};
}

void stream_free(Stream *stream) {
    buffer_free(&stream->ahead);
    if (stream->release)
        stream->release(stream);
}

void stream_damage(Stream *stream, const char *problem) {
    stream->state = STREAM_DAMAGED;
    stream->problem = problem;
}

void stream_run_dry(Stream *stream, const Stream *input, const char *cut_short) {
    if (input->state == STREAM_ENDED && cut_short) {
        stream_damage(stream, cut_short);
    } else {
        stream->state = input->state;
        stream->problem = input->problem;
    }
}

/* One byte more than is left, so that the same read shows the end. */
static size_t next_piece_size(const Stream *stream) {
    if (stream->size == SIZE_UNKNOWN || stream->position > stream->size)
        return STREAM_PIECE;
    return (size_t)LESSER(stream->size - stream->position + 1, STREAM_PIECE);
}

static bool read_piece(Stream *stream, Buffer *into) {
    while (stream->state == STREAM_OPEN) {
        size_t room = next_piece_size(stream);
        size_t size = stream->read(stream, buffer_reserve(into, room), room);
        into->size += size;
        stream->position += size;
        if (!reading_goes_on(stream->reading, size))
            stream->state = STREAM_LOST;
        if (size)
            return true;
    }
    return false;
}

Span stream_peek(Stream *stream, size_t wanted) {
    Buffer *ahead = &stream->ahead;
    size_t ready = ahead->size - stream->taken;
    if (ready < wanted && stream->state == STREAM_OPEN) {
        /* Moving no more than was taken keeps long, overlapping peeks linear. */
        if (stream->taken && stream->taken >= ready) {
            memmove(ahead->data, ahead->data + stream->taken, ready);
            ahead->size = ready;
            stream->taken = 0;
        }
        while (ahead->size - stream->taken < wanted && read_piece(stream, ahead)) {
        }
    }
    return ahead->data ? span_from(buffer_span(ahead), stream->taken) : SPAN("");
}

uint64_t stream_skip(Stream *stream, uint64_t size) {
    uint64_t left = size;
    for (Span ready; left && (ready = stream_peek(stream, 1)).size;) {
        size_t step = (size_t)LESSER(ready.size, left);
        stream_take(stream, step);
        left -= step;
    }
    return size - left;
}

void stream_seek(Stream *stream, uint64_t offset) {
    stream->ahead.size = stream->taken = 0;
    stream->state = STREAM_OPEN;
    stream->seek(stream, offset);
    stream->position = offset;
}

bool stream_append(Stream *stream, Buffer *into) {
    if (stream->taken == stream->ahead.size)
        return read_piece(stream, into);
    buffer_add(into, stream_peek(stream, 0));
    stream->taken = stream->ahead.size;
    return true;
}

bool stream_append_all(Stream *stream, Buffer *into, uint64_t limit) {
    while (into->size <= limit && stream_append(stream, into)) {
    }
    return into->size <= limit;
}

void stream_put_back(Stream *stream, Span bytes) {
    stream->ahead.size = stream->taken = 0;
    buffer_add(&stream->ahead, bytes);
}

static void fail_file(Stream *stream) {
    stream->reading->failure = "cannot be read";
    stream->reading->failure_errno = errno;
    stream->state = STREAM_LOST;
}

/* Short reads are made up, so the libraries above see the same pieces every time. */
static size_t read_file(Stream *stream, char *into, size_t room) {
    size_t size = 0;
    while (size < room && stream->state == STREAM_OPEN) {
        ssize_t got = read(((FileStream *)stream)->descriptor, into + size, room - size);
        if (got < 0 && errno != EINTR)
            fail_file(stream);
        if (got < 0)
            continue;
        size += (size_t)got;
        if (got == 0 || (size < room && stream->position + size == stream->size))
            stream->state = STREAM_ENDED;
    }
    ((FileStream *)stream)->delivered += size;
    return size;
}

static void seek_file(Stream *stream, uint64_t offset) {
    ((FileStream *)stream)->went_back |= offset < stream->position;
    if (lseek(((FileStream *)stream)->descriptor, (off_t)offset, SEEK_SET) < 0)
        fail_file(stream);
}

void file_stream_start(FileStream *file, Reading *reading, int descriptor, uint64_t size) {
    stream_start(&file->stream, reading, size);
    file->stream.read = read_file;
    file->stream.seek = seek_file;
    file->descriptor = descriptor;
    file->delivered = 0;
    file->went_back = false;
    if (size > 4 * STREAM_PIECE)
        (void)posix_fadvise(descriptor, 0, 0, POSIX_FADV_SEQUENTIAL); /* only a hint */
}

static size_t read_memory(Stream *stream, char *into, size_t room) {
    size_t size = (size_t)LESSER(room, stream->size - LESSER(stream->position, stream->size));
    if (size)
        memcpy(into, ((MemoryStream *)stream)->data + stream->position, size);
    if (size < room)
        stream->state = STREAM_ENDED;
    return size;
}

static void seek_memory(Stream *stream, uint64_t offset) {
    (void)stream, (void)offset;
}

void memory_stream_start(MemoryStream *memory, Reading *reading, Span bytes) {
    stream_start(&memory->stream, reading, bytes.size);
    memory->stream.read = read_memory;
    memory->stream.seek = seek_memory;
    memory->data = bytes.data;
}
