/* CTPERF_DECLASSIFY(pointer, length): these bytes came from a secret, and are public from here on.
 *
 *     int equal = difference == 0;
 *     CTPERF_DECLASSIFY(&equal, sizeof equal);  // The caller learns this anyway.
 *     if (!equal) return -1;
 *
 * The proof, taint and trace honour it in an ordinary build, so the audited code is the code that
 * ships. Outside an audit it is three stores and five instructions that change nothing. The object
 * must not be const: the compiler has to read it again afterwards.
 *
 * This file stands alone and may be copied into any project. With a compiler or CPU that it does
 * not know, or with CTPERF_NO_DECLASSIFY defined, the macro does nothing.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0
 */
#ifndef CTPERF_DECLASSIFY_H
#define CTPERF_DECLASSIFY_H

#include <stddef.h>

/* The marker speaks Valgrind's client-request protocol, which ctperf's tracers also understand:
 * rotations that add up to nothing, then an idle instruction, while a register points at the
 * request. Valgrind answers in a second register. */
#if defined(CTPERF_NO_DECLASSIFY) || !defined(__GNUC__)
#elif defined(__x86_64__) && defined(__LP64__)
#define CTPERF_REQUEST_REGISTER "rax"
#define CTPERF_ANSWER_REGISTER "rdx"
#define CTPERF_REQUEST_MARKER                                                                      \
    ".byte 0x48,0xc1,0xc7,3, 0x48,0xc1,0xc7,13, 0x48,0xc1,0xc7,61, 0x48,0xc1,0xc7,51\n"            \
    ".byte 0x48,0x87,0xdb" /* rol rdi four times; xchg rbx, rbx: as bytes, for either syntax */
#elif defined(__i386__)
#define CTPERF_REQUEST_REGISTER "eax"
#define CTPERF_ANSWER_REGISTER "edx"
#define CTPERF_REQUEST_MARKER                                                                      \
    ".byte 0xc1,0xc7,3, 0xc1,0xc7,13, 0xc1,0xc7,29, 0xc1,0xc7,19\n"                                \
    ".byte 0x87,0xdb" /* rol edi four times; xchg ebx, ebx */
#elif defined(__aarch64__) && defined(__LP64__)
#define CTPERF_REQUEST_REGISTER "x4"
#define CTPERF_ANSWER_REGISTER "x3"
#define CTPERF_REQUEST_MARKER                                                                      \
    "ror x12, x12, #3\n ror x12, x12, #13\n ror x12, x12, #51\n ror x12, x12, #61\n"               \
    "orr x10, x10, x10"
#elif defined(__arm__)
#define CTPERF_REQUEST_REGISTER "r4"
#define CTPERF_ANSWER_REGISTER "r3"
#if defined(__thumb__) && !defined(__thumb2__)
#define CTPERF_REQUEST_MARKER "mov r10, r10" /* Valgrind does not run on these cores. */
#else
#define CTPERF_REQUEST_MARKER                                                                      \
    "mov r12, r12, ror #3\n mov r12, r12, ror #13\n mov r12, r12, ror #29\n"                       \
    "mov r12, r12, ror #19\n orr r10, r10, r10"
#endif
#elif defined(__riscv)
#define CTPERF_REQUEST_REGISTER "a4"
#define CTPERF_ANSWER_REGISTER "a3"
#if __riscv_xlen == 64
#define CTPERF_REQUEST_MARKER                                                                      \
    ".option push\n .option norvc\n"                                                               \
    "srli zero, zero, 3\n srli zero, zero, 13\n srli zero, zero, 51\n srli zero, zero, 61\n"       \
    "or a0, a0, a0\n .option pop"
#else /* Valgrind does not run on these cores. */
#define CTPERF_REQUEST_MARKER ".option push\n .option norvc\n or a0, a0, a0\n .option pop"
#endif
#endif

/* Memcheck's "make memory defined". */
#define CTPERF_REQUEST_DECLASSIFY 0x4d430002

#ifdef CTPERF_REQUEST_MARKER

/* A request is six words: its code, then its arguments. */
static __inline__ __attribute__((always_inline, unused)) size_t ctperf_request(size_t code,
                                                                               size_t first,
                                                                               size_t second) {
    volatile size_t words[6];
    register volatile size_t *request __asm__(CTPERF_REQUEST_REGISTER) = words;
    register size_t answer __asm__(CTPERF_ANSWER_REGISTER) = 0;
    words[0] = code;
    words[1] = first;
    words[2] = second;
    __asm__ __volatile__(CTPERF_REQUEST_MARKER : "+r"(answer) : "r"(request) : "cc", "memory");
    return answer;
}

#define CTPERF_DECLASSIFY(pointer, length)                                                         \
    ((void)ctperf_request(CTPERF_REQUEST_DECLASSIFY, (size_t)(pointer), (size_t)(length)))

#else

#define CTPERF_DECLASSIFY(pointer, length) ((void)(pointer), (void)(length))

#endif
#endif
