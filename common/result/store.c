#include "common/result/store.h"

#include "common/result/stored.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define WORK_FOLDER "work"
#define SETTINGS_FILE "settings.json"

StorePaths store_paths(const char *out) {
    Span name = span_of(out);
    while (name.size > 1 && name.data[name.size - 1] == '/')
        name.size--;
    StorePaths paths = {.out = span_copy(name)};
    paths.partial = memory_format("%s.partial", paths.out);
    paths.work = memory_format("%s/" WORK_FOLDER, paths.partial);
    return paths;
}

void store_paths_free(StorePaths *paths) {
    free(paths->out);
    free(paths->partial);
    free(paths->work);
}

static bool exists(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0;
}

static bool exists_in(const char *directory, const char *name) {
    char *path = memory_format("%s/%s", directory, name);
    bool found = exists(path);
    free(path);
    return found;
}

/* NULL unless the file is there and says that docmill wrote it. */
static json_t *load_own_json(const char *directory, const char *name) {
    char *path = memory_format("%s/%s", directory, name);
    json_t *root = json_load_file(path, 0, NULL);
    free(path);
    if (json_is_string(json_object_get(root, "docmill")) &&
        json_is_integer(json_object_get(root, "format_version")))
        return root;
    json_decref(root);
    return NULL;
}

static bool same_settings(const json_t *earlier, const json_t *now, bool with_inputs,
                          const char *path, Error *error) {
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)now, key, value) {
        /* A setting that an earlier version did not have was not in use. */
        const json_t *before = json_object_get(earlier, key);
        if (json_equal(before ? before : json_null(), value) ||
            (!with_inputs && strcmp(key, "inputs") == 0))
            continue;
        Buffer then = {0}, wanted = {0};
        json_append(&then, before ? before : json_null(), JSON_COMPACT);
        json_append(&wanted, value, JSON_COMPACT);
        error_set(error,
                  "%s was made with other settings: %s was %.300s and is now %.300s. Go back to "
                  "those, or start afresh with --force",
                  path, key, buffer_string(&then), buffer_string(&wanted));
        buffer_free(&then);
        buffer_free(&wanted);
        return false;
    }
    return true;
}

/* The old terms.txt may serve as the dictionary, since the new result has one too. */
static bool spares_own_files(const StoreRequest *request, Error *error) {
    char out[PATH_MAX], file[PATH_MAX];
    size_t size = realpath(request->paths->out, out) ? strlen(out) : 0;
    for (size_t at = 0; size && at < request->needed.count; at++)
        if (realpath(request->needed.items[at], file) && strncmp(file, out, size) == 0 &&
            file[size] == '/' && strcmp(file + size, "/terms.txt") != 0)
            return FAIL(
                error, "%s lies in %s, and would be removed with it; move it, or choose another -o",
                request->needed.items[at], request->paths->out);
    return true;
}

static bool check_result(Store *store, const StoreRequest *request, Error *error) {
    const char *out = store->paths->out;
    if (request->scratch || !exists(out))
        return true;
    json_t *run = load_own_json(out, "run.json");
    bool good =
        run ||
        FAIL(error, "%s exists and is not a docmill result, so it stays; choose another -o", out);
    /* A journal beside a whole result is that of a run with --force, which --resume finishes. */
    bool replacing = request->resume && exists_in(store->paths->work, SETTINGS_FILE);
    if (good && request->resume && !replacing) {
        store->already_whole =
            same_settings(json_object_get(run, "settings"), request->settings, true, out, error);
        store->earlier_status = (int)json_integer_value(json_object_get(run, "status"));
        good = store->already_whole || request->force;
    } else if (good && !request->force && !replacing) {
        good = FAIL(error, "%s exists; replace it with --force, or choose another -o", out);
    }
    json_decref(run);
    return good && (store->already_whole || spares_own_files(request, error));
}

static bool make_directory(const char *path, Error *error) {
    return mkdir(path, 0777) == 0 || errno == EEXIST ||
           FAIL(error, "cannot create %s: %s", path, strerror(errno));
}

/* Removes all in a directory but `kept`. */
static bool clear_directory(const char *path, const char *kept, Error *error) {
    DIR *directory = opendir(path);
    bool good = directory || FAIL(error, "cannot list %s: %s", path, strerror(errno));
    for (const struct dirent *entry; good && (entry = readdir(directory));) {
        const char *name = entry->d_name;
        if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || strcmp(name, kept) == 0)
            continue;
        char *inner = memory_format("%s/%s", path, name);
        good = file_remove_tree(inner, error);
        free(inner);
    }
    if (directory)
        closedir(directory);
    return good;
}

static bool left_over(const StoreRequest *request, Error *error) {
    return FAIL(error, "%s is left from a run that did not finish; %sstart afresh with --force",
                request->paths->partial, request->scratch ? "" : "go on with --resume, or ");
}

/* Without a lock in it, the folder may be the user's. rmdir() takes only empty ones, which a run
 * leaves that was killed at its very start. */
static bool may_enter(const StoreRequest *request, Error *error) {
    const StorePaths *paths = request->paths;
    if (request->force || !exists(paths->partial) || exists_in(paths->work, "lock") ||
        exists_in(paths->work, SETTINGS_FILE))
        return true;
    if (!request->resume)
        return left_over(request, error);
    (void)rmdir(paths->work);
    return rmdir(paths->partial) == 0 ||
           FAIL(error, "%s holds nothing to resume; if it can go, start afresh with --force",
                paths->partial);
}

/* The lock dies with its process. It is not taken on a file system that has no locks. */
static bool take_lock(Store *store, Error *error) {
    const StorePaths *paths = store->paths;
    char *path = memory_format("%s/lock", paths->work);
    struct stat held, named;
    bool good = make_directory(paths->partial, error) && make_directory(paths->work, error) &&
                file_open(&store->lock, path, O_RDWR | O_CREAT, error);
    if (good && ((flock(store->lock.descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) ||
                 fstat(store->lock.descriptor, &held) != 0 || stat(path, &named) != 0 ||
                 held.st_ino != named.st_ino)) {
        good = FAIL(error, "%s is in use by another run; wait for it, or choose another -o",
                    paths->partial);
        file_abandon(&store->lock);
    }
    free(path);
    return good;
}

static bool start_afresh(Store *store, const StoreRequest *request, Error *error) {
    json_t *root = json_pack("{s:s, s:i, s:O}", "docmill", "journal", "format_version",
                             JOURNAL_VERSION, "settings", request->settings);
    Buffer text = {0};
    json_append(&text, root, JSON_INDENT(1));
    char *path = memory_format("%s/" SETTINGS_FILE, store->paths->work);
    /* The old journals go before the new settings come, or a crash would pair the two. */
    bool good = clear_directory(store->paths->work, "lock", error) &&
                file_write(path, buffer_span(&text), error);
    free(path);
    buffer_free(&text);
    json_decref(root);
    store->run = 1;
    return good;
}

static bool may_resume(const Store *store, const StoreRequest *request, const json_t *earlier,
                       Error *error) {
    const char *partial = store->paths->partial;
    if (!request->resume)
        return left_over(request, error);
    if (json_integer_value(json_object_get(earlier, "format_version")) > JOURNAL_VERSION)
        return FAIL(error, "%s was made by a later docmill; use that, or start afresh with --force",
                    partial);
    return same_settings(json_object_get(earlier, "settings"), request->settings, false, partial,
                         error);
}

static bool take_over(Store *store, const StoreRequest *request, Journals *journals, Pulse pulse,
                      Error *error) {
    json_t *earlier = load_own_json(store->paths->work, SETTINGS_FILE);
    store->resumed = earlier && may_resume(store, request, earlier, error);
    bool refused = earlier && !store->resumed && !request->force;
    if (!earlier && !request->force && exists_in(store->paths->work, "journal.0"))
        return FAIL(error, "%s/" SETTINGS_FILE " is damaged; start afresh with --force",
                    store->paths->work);
    json_decref(earlier);
    if (refused || !clear_directory(store->paths->partial, WORK_FOLDER, error))
        return false;
    if (!store->resumed)
        return start_afresh(store, request, error);
    bool good = journals_mend(journals, &store->run, pulse, error) &&
                stored_build(journals, ++store->run, pulse, error);
    journals_close(journals);
    return good;
}

static bool remove_work_in_result(const Store *store, Error *error) {
    char *work = memory_format("%s/" WORK_FOLDER, store->paths->out);
    bool removed = file_remove_tree(work, error);
    free(work);
    return removed;
}

bool store_open(Store *store, const StoreRequest *request, Journals *journals, Pulse pulse,
                Error *error) {
    *store = (Store){.paths = request->paths};
    if (!check_result(store, request, error))
        return false;
    if (store->already_whole) {
        /* A run that was killed just after its rename has left this. */
        return !exists_in(store->paths->out, WORK_FOLDER "/lock") ||
               remove_work_in_result(store, error);
    }
    bool had_result = exists(store->paths->out);
    if (!may_enter(request, error) || !take_lock(store, error))
        return false;
    if (!had_result && !request->scratch && exists(store->paths->out)) {
        store_discard(store);
        return FAIL(error, "another run has just written %s", store->paths->out);
    }
    bool good = take_over(store, request, journals, pulse, error);
    if (!good)
        file_abandon(&store->lock);
    return good;
}

static bool move(const char *from, const char *to, Error *error) {
    return rename(from, to) == 0 ||
           FAIL(error, "cannot rename %s to %s: %s", from, to, strerror(errno));
}

bool store_commit(Store *store, Error *error) {
    const StorePaths *paths = store->paths;
    char *replaced = memory_format("%s/replaced", paths->work);
    json_t *earlier = load_own_json(paths->out, "run.json");
    File directory;
    bool good = file_open(&directory, paths->partial, O_RDONLY | O_DIRECTORY, error) &&
                file_sync(&directory, error) && file_remove_tree(replaced, error) &&
                (!earlier || move(paths->out, replaced, error));
    if (good && !move(paths->partial, paths->out, error)) {
        good = false;
        if (earlier)
            (void)rename(replaced, paths->out);
    }
    file_abandon(&directory);
    json_decref(earlier);
    free(replaced);
    if (!good)
        return false;
    /* The result is whole whether or not its work folder can be removed. */
    file_abandon(&store->lock);
    Error unwanted;
    remove_work_in_result(store, &unwanted);
    return true;
}

void store_discard(Store *store) {
    Error unwanted;
    if (!store->lock.path)
        return;
    clear_directory(store->paths->work, "lock", &unwanted);
    /* NFS cannot remove a directory with an open file in it. */
    file_abandon(&store->lock);
    file_remove_tree(store->paths->partial, &unwanted);
}

void store_close(Store *store) {
    file_abandon(&store->lock);
}
