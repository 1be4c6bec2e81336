#include "common/flow/wire_mpi.h"

#include "common/flow/crew.h"

#include <fcntl.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum { FINALIZE_SECONDS = 30, CHIEF_SECONDS = 30, DESCRIPTORS_EXAMINED = 256 };

/* NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables) */
static volatile sig_atomic_t status_on_alarm;

bool mpi_check_launcher(const Wire *wire, Error *error) {
    uint64_t launched =
        GREATER(number_in_environment("PMI_SIZE"), number_in_environment("OMPI_COMM_WORLD_SIZE"));
    if (wire->size > 1 || launched <= 1)
        return true;
    if (number_in_environment("PMI_RANK") || number_in_environment("OMPI_COMM_WORLD_RANK")) {
        /* Open MPI's launcher kills all when one fails, so the first gets time to speak. */
        usleep(500000);
        return FAIL(error, "%s", "");
    }
    Buffer library = {0};
    mpi_describe(&library);
    error_set(error,
              "the launcher started %d separate jobs of one rank: it belongs to another MPI than "
              "docmill's, which is %s. Use that library's launcher (on Debian, mpirun.mpich or "
              "mpirun.openmpi)",
              (int)launched, buffer_string(&library));
    buffer_free(&library);
    return false;
}

/* MPICH's MPI_Finalize mostly hangs when ranks are joined by TCP. The chief talks to every rank,
 * so it then holds such a connection itself. */
bool mpi_can_finalize(void) {
#ifdef MPICH
    for (int descriptor = STDERR_FILENO + 1; descriptor < DESCRIPTORS_EXAMINED; descriptor++) {
        struct sockaddr_storage peer = {0};
        socklen_t size = sizeof peer;
        if (getpeername(descriptor, (struct sockaddr *)&peer, &size) == 0 &&
            (peer.ss_family == AF_INET || peer.ss_family == AF_INET6))
            return false;
    }
#endif
    return true;
}

/* MPICH's own launcher is the one that sets this variable. */
bool mpi_launcher_forgets_statuses(void) {
    return number_in_environment("MPI_LOCALNRANKS") > 0;
}

static void exit_on_alarm(int signal_number) {
    (void)signal_number;
    _exit(status_on_alarm);
}

static void finalize(void *unused) {
    (void)unused;
    MPI_Finalize();
}

void mpi_finalize(Wire *wire, int status) {
    mpi_wire_free(wire);
    /* A rank that freezes after its goodbye would hold the others here for ever. */
    status_on_alarm = status;
    signal(SIGALRM, exit_on_alarm);
    alarm(FINALIZE_SECONDS);
    mpi_without_spinning(finalize, NULL);
}

/* The launcher drops what it has not yet read from a rank that aborts. */
static void wait_until_read(int descriptor) {
    int unread = 0;
    for (int tries = 0; tries < 500 && ioctl(descriptor, FIONREAD, &unread) == 0 && unread; tries++)
        usleep(1000);
}

/* A rank that is alone just exits in MPI_Abort, so it tells the launcher itself, in the words of
 * the PMI-1 protocol, and waits to be ended. */
static void abort_lone_rank(int status) {
    int launcher = (int)number_in_environment("PMI_FD");
    if (mpi_launcher_forgets_statuses() && number_in_environment("PMI_SIZE") == 1 && launcher &&
        dprintf(launcher, "cmd=abort exitcode=%d\n", status) > 0)
        usleep(1000000);
}

void mpi_abort(int status) {
    (void)fflush(stdout);
    wait_until_read(STDOUT_FILENO);
    wait_until_read(STDERR_FILENO);
    usleep(10000);
    /* The library would add a line that makes a good ending look like a crash. */
    close(STDERR_FILENO);
    (void)open("/dev/null", O_WRONLY);
    abort_lone_rank(status);
    MPI_Abort(MPI_COMM_WORLD, status);
    _exit(status);
}

/* Several ranks may run out together. They tell the chief, by a message that needs no memory,
 * and it speaks for all. */
void out_of_memory(void) {
    int started, rank = CHIEF, size = 1;
    MPI_Initialized(&started);
    if (started) {
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Comm_size(MPI_COMM_WORLD, &size);
    }
    if (rank != CHIEF) {
        MPI_Request request;
        MPI_Isend(NULL, 0, MPI_BYTE, CHIEF, CHANNEL_CREW, MPI_COMM_WORLD, &request);
        for (int ticks = 0, sent = 0; ticks < 100 * (CHIEF_SECONDS + rank); ticks++) {
            MPI_Test(&request, &sent, MPI_STATUS_IGNORE);
            usleep(10000);
        }
    }
    fprintf(stderr, "docmill: " OUT_OF_MEMORY_FORMAT "\n", rank);
    if (size > 1)
        mpi_abort(STATUS_FAILED);
    _exit(STATUS_FAILED);
}

void mpi_describe(Buffer *out) {
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int size;
    MPI_Get_library_version(version, &size);
    version[strcspn(version, ",\n")] = '\0';
    /* MPICH says "MPICH Version:<tab>4.0.2". */
    Span rest = span_of(version), name = span_cut(&rest, ':');
    name.size -= span_ends_nocase(name, " version") ? strlen(" version") : 0;
    buffer_format(out, "%.*s%s%.*s", SPAN_ARGS(name), rest.size ? " " : "",
                  SPAN_ARGS(span_trim(rest)));
}
