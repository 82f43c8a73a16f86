/* Runs test vectors through the library, with no Python: under sanitizers, or in an emulator.
 *
 *   ctperf_check              lists the back ends that run here
 *   ctperf_check curves       lists the curves of this build
 *   ctperf_check BACKEND      checks the cases on standard input
 *
 * "adx" keeps to MULX here, and "adx-ifma" is the same back end with AVX-512 IFMA allowed.
 *
 * A case is one line, "operation input... expected", in hex, with "-" for no bytes.
 * Exit status: 0 if every case passes, 1 if one fails, 2 if the input is malformed or empty.
 */
#include <ctperf/backend.h>
#include <ctperf/curve.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"

enum { MAX_LINE = 1 << 18, MAX_FIELDS = 1024, EXIT_MALFORMED = 2 };

static size_t line_number, out_length;

size_t expected_length(void) {
    return out_length;
}

_Noreturn void refuse(const char *cause) {
    fprintf(stderr, "ctperf_check: line %zu: %s\n", line_number, cause);
    exit(EXIT_MALFORMED);
}

void *allocate(size_t length) {
    void *memory = calloc(length ? length : 1, 1);
    if (!memory)
        refuse("out of memory");
    return memory;
}

/* Misaligned, and flush with the end of its allocation, so that a sanitizer sees a careless cast
 * or a read of one byte too many. */
static bytes new_bytes(size_t length) {
    return (bytes){(uint8_t *)allocate(length + 1) + 1, length};
}

static void free_bytes(bytes string) {
    free(string.data - 1);
}

static bytes from_hex(const char *text) {
    static const char digits[] = "0123456789abcdef";
    if (strcmp(text, "-") == 0)
        return new_bytes(0);
    size_t length = strlen(text);
    if (length % 2 != 0 || strspn(text, digits) != length)
        refuse("a field is not lower-case hex");
    bytes string = new_bytes(length / 2);
    for (size_t i = 0; i < length; i++)
        string.data[i / 2] =
            (uint8_t)(string.data[i / 2] << 4 | (strchr(digits, text[i]) - digits));
    return string;
}

#define LISTED(subject) subject,

static const operation *find_operation(const char *name) {
    static const operation *const subjects[] = {EACH_SUBJECT(LISTED) NULL};
    for (const operation *const *subject = subjects; *subject; subject++)
        for (const operation *op = *subject; name && op->name; op++)
            if (strcmp(op->name, name) == 0)
                return op;
    refuse("unknown operation");
}

static void check_shape(const operation *op, const bytes *in, size_t count, bytes expected) {
    size_t arity = 1;
    while (op->in_lengths[arity] != 0)
        arity++;
    if (op->inputs == REPEATED ? count % arity != 0 : count != arity)
        refuse("wrong number of inputs");
    for (size_t i = 0; i < count; i++) {
        size_t length = op->in_lengths[i % arity];
        if (length != ANY_LENGTH && length != in[i].length)
            refuse("an input has the wrong length");
    }
    if (op->out_length != ANY_LENGTH && expected.length != op->out_length)
        refuse("the expected value has the wrong length");
}

static int passes(char *line) {
    static bytes fields[MAX_FIELDS];
    const operation *op = find_operation(strtok(line, " \r\n"));
    size_t count = 0;
    for (const char *text; (text = strtok(NULL, " \r\n")) != NULL; count++) {
        if (count == MAX_FIELDS)
            refuse("too many inputs");
        fields[count] = from_hex(text);
    }
    if (count == 0)
        refuse("no expected value");
    bytes expected = fields[--count];
    check_shape(op, fields, count, expected);
    fields[count] = (bytes){NULL, 0};

    out_length = expected.length;
    bytes out = new_bytes(out_length);
    memset(out.data, 0xa5, out.length);
    op->run(out.data, fields);
    int same = memcmp(out.data, expected.data, out.length) == 0;
    if (!same) {
        printf("line %zu: %s gave ", line_number, op->name);
        for (size_t i = 0; i < out.length; i++)
            printf("%02x", out.data[i]);
        putchar('\n');
    }
    for (size_t i = 0; i < count; i++)
        free_bytes(fields[i]);
    free_bytes(expected);
    free_bytes(out);
    return same;
}

static int check_input(void) {
    static char line[MAX_LINE];
    size_t failures = 0;
    while (fgets(line, sizeof line, stdin)) {
        line_number++;
        if (strlen(line) == sizeof line - 1)
            refuse("the line is too long");
        failures += !passes(line);
    }
    if (line_number == 0 || ferror(stdin))
        refuse("no cases could be read");
    printf("%zu cases, %zu failed\n", line_number, failures);
    return failures != 0;
}

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "curves") == 0) {
        for (size_t i = 0; ctp_curve_at(i); i++)
            puts(ctp_curve_at(i)->name);
        return 0;
    }
    const int has_ifma = ctp_backend_available(CTP_BACKEND_ADX) && ctp_backend_allow_ifma(1);
    if (argc == 1 && has_ifma)
        puts("adx-ifma");
    if (argc == 2 && has_ifma && strcmp(argv[1], "adx-ifma") == 0) {
        ctp_backend_select(CTP_BACKEND_ADX);
        return check_input();
    }
    ctp_backend_allow_ifma(0);
    for (int number = 0; number < CTP_BACKEND_COUNT; number++) {
        ctp_backend backend = (ctp_backend)number;
        if (argc == 1 && ctp_backend_available(backend))
            puts(ctp_backend_name(backend));
        if (argc == 2 && strcmp(argv[1], ctp_backend_name(backend)) == 0 &&
            ctp_backend_select(backend))
            return check_input();
    }
    if (argc == 1)
        return 0;
    fputs("usage: ctperf_check BACKEND < CASES; with no argument, lists the back ends\n", stderr);
    return EXIT_MALFORMED;
}
