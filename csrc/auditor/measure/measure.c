#include <Python.h>

#include "measure.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

typedef uintptr_t word;
typedef word (*target)(word, word, word, word, word, word, word, word, word, word, word, word);

/* No instruction before the read is still running, and none after it has begun. */
static inline uint64_t read_timer(void) {
#if defined(__x86_64__)
    uint32_t low, high;
    __asm__ volatile("lfence; rdtsc; lfence" : "=a"(low), "=d"(high) : : "memory");
    return (uint64_t)high << 32 | low;
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("isb; mrs %0, cntvct_el0; isb" : "=r"(ticks) : : "memory");
    return ticks;
#else
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
#endif
}

/* Earlier stores drain first, or the call would pay for the copying of its input. */
static inline uint64_t start_timer(void) {
#if defined(__x86_64__)
    __asm__ volatile("mfence" : : : "memory");
#else
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
    return read_timer();
}

static inline word invoke(void *function, const word *a) {
    return ((target)function)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10],
                              a[11]);
}

uint64_t measure_now(void) {
    return read_timer();
}

uint8_t *measure_guarded_pages(size_t length) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t usable = (length + page - 1) / page * page;
    uint8_t *pages = mmap(NULL, usable + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + page, usable, PROT_READ | PROT_WRITE) != 0) {
        return NULL;
    }
    return pages + page;
}

uintptr_t measure_invoke(void *function, const uintptr_t *arguments) {
    return invoke(function, arguments);
}

/* Whether another program has taken the CPU since this was last asked. */
static int was_displaced(void) {
    static long before;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    const int displaced = usage.ru_nivcsw != before;
    before = usage.ru_nivcsw;
    return displaced;
}

/* On a busy machine so many long calls are interrupted that no clip can hide it. Those are made
 * again, if copying restores their inputs. The rule is blind to the class, so it cannot make a
 * leak, and an input that is slow stays slow. */
void measure_native(void *function, const uintptr_t *arguments, size_t stride,
                    const measure_copy *copies, size_t copy_count, uint64_t *ticks, size_t count) {
    enum { LONG_CALL_TICKS = 300000, ATTEMPTS = 4 };
    for (size_t i = 0; i < count; i++) {
        int attempts = copy_count > 0 ? ATTEMPTS : 1;
        do {
            for (const measure_copy *copy = copies; copy < copies + copy_count; copy++) {
                memcpy(copy->destination, copy->source + i * copy->stride, copy->length);
            }
            uint64_t start = start_timer();
            invoke(function, arguments + i * stride);
            ticks[i] = read_timer() - start;
        } while (ticks[i] > LONG_CALL_TICKS && --attempts > 0 && was_displaced());
    }
}

static PyObject *take_exception(void) {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    if (traceback != NULL) {
        PyException_SetTraceback(value, traceback);
    }
    Py_XDECREF(type);
    Py_XDECREF(traceback);
    return value;
}

/* Bring a call's arguments into the cache, since a miss is far more than most leaks. */
static void touch(PyObject *arguments) {
    for (Py_ssize_t i = 0; i < PyTuple_Size(arguments); i++) {
        const char *object = (const char *)PyTuple_GetItem(arguments, i);
        __builtin_prefetch(object, 1);
        __builtin_prefetch(object + 64);
    }
}

size_t measure_python(void *callable, void *inputs, void *outputs, uint64_t *ticks) {
    PyGILState_STATE lock = PyGILState_Ensure();
    Py_ssize_t count = PyList_Size(inputs);
    Py_ssize_t done = 0;
    for (; done < count; done++) {
        PyObject *arguments = PyList_GetItem(inputs, done);
        touch(arguments);
        uint64_t start = start_timer();
        PyObject *output = PyObject_Call(callable, arguments, NULL);
        ticks[done] = read_timer() - start;
        /* Outputs are kept: freeing one would disturb the next call, by class. */
        PyList_SetItem(outputs, done, output != NULL ? output : take_exception());
        if (output == NULL) {
            break;
        }
    }
    PyGILState_Release(lock);
    return (size_t)done;
}
