/* Montgomery arithmetic with MULX and two carry chains.
 *
 * Eight registers hold a window that slides up the sum t. A row adds to it one word of t and the
 * product of one word of x with a block b of eight. Its lowest word is then final, and that
 * register becomes the new top. No carry is left over, because
 * (2^512 - 1) + (2^64 - 1) + (2^64 - 1)(2^512 - 1) < 2^576.
 *
 *   rdi  t      rsi  x      rcx  b      rdx  the row's word of x      rbp  zero
 *   rax, rbx  the halves of a product      r8 to r15  the window
 */
#include "common/dispatch.h"

#if CTP_HAS_adx

#include "kernels.h"

#include <string.h>

/* Each count is a positive multiple of 8. */
#define LOCAL __attribute__((visibility("hidden")))

/* t[0, count + 8) = t[0, count) + x b. */
LOCAL void ctp_mulx_add_block(uint64_t *t, const uint64_t *x, size_t count, const uint64_t b[8]);
/* The same with b = x[0, 8), but of the products x[i] b[j] only those with j < i. */
LOCAL void ctp_mulx_add_triangle(uint64_t *t, const uint64_t *x, size_t count);
/* Add the multiple of m that clears t[0, 8), and leave there the eight words carried out. */
LOCAL void ctp_mulx_clear_block(uint64_t *t, const uint64_t *m, size_t count, uint64_t factor);
/* t = 2t + the squares of the words of x. */
LOCAL void ctp_mulx_add_diagonal(uint64_t *t, const uint64_t *x, size_t count);
/* out = the sum of t's two halves, less m if that carries. */
LOCAL void ctp_mulx_fold(uint64_t *out, const uint64_t *t, size_t count, const uint64_t *m);

/* clang-format off */
__asm__(
    ".pushsection .text.ctp_mulx, \"ax\", @progbits; .p2align 6\n"

    ".macro begin name\n"
    "    .globl \\name; .hidden \\name; .type \\name, @function; .p2align 5\n"
    "\\name:\n"
    ".endm\n"

    ".macro finish name\n"
    "    ret; .size \\name, . - \\name\n"
    ".endm\n"

    /* Below the stack pointer: -8 the end of x, -16 where the window goes last, -24 the factor. */
    ".macro open_window\n"
    "    .irp r, rbx, rbp, r12, r13, r14, r15; push %\\r; .endr\n"
    "    lea (%rsi, %rdx, 8), %rax; mov %rax, -8(%rsp)\n"
    "    lea (%rdi, %rdx, 8), %rax; mov %rax, -16(%rsp)\n"
    "    .irp r, r8d, r9d, r10d, r11d, r12d, r13d, r14d, r15d; xor %\\r, %\\r; .endr\n"
    ".endm\n"

    /* Eight rows, each with the window's registers turned by one more. */
    ".macro rows row\n"
    "    \\row 0, %r8, %r9, %r10, %r11, %r12, %r13, %r14, %r15\n"
    "    \\row 1, %r9, %r10, %r11, %r12, %r13, %r14, %r15, %r8\n"
    "    \\row 2, %r10, %r11, %r12, %r13, %r14, %r15, %r8, %r9\n"
    "    \\row 3, %r11, %r12, %r13, %r14, %r15, %r8, %r9, %r10\n"
    "    \\row 4, %r12, %r13, %r14, %r15, %r8, %r9, %r10, %r11\n"
    "    \\row 5, %r13, %r14, %r15, %r8, %r9, %r10, %r11, %r12\n"
    "    \\row 6, %r14, %r15, %r8, %r9, %r10, %r11, %r12, %r13\n"
    "    \\row 7, %r15, %r8, %r9, %r10, %r11, %r12, %r13, %r14\n"
    ".endm\n"

    /* Product j of a row of n. The last one writes the top word, and ends both chains in it. */
    ".macro step j, n, low, high\n"
    "    .if \\j + 1 < \\n\n"
    "        mulx 8*\\j(%rcx), %rax, %rbx; adcx %rax, \\low; adox %rbx, \\high\n"
    "    .elseif \\j + 1 == \\n\n"
    "        mulx 8*\\j(%rcx), %rax, \\high; adcx %rax, \\low\n"
    "        adox %rbp, \\high; adcx %rbp, \\high\n"
    "    .endif\n"
    ".endm\n"

    ".macro later_steps n, w0, w1, w2, w3, w4, w5, w6, w7\n"
    "    step 1, \\n, \\w1, \\w2; step 2, \\n, \\w2, \\w3; step 3, \\n, \\w3, \\w4\n"
    "    step 4, \\n, \\w4, \\w5; step 5, \\n, \\w5, \\w6; step 6, \\n, \\w6, \\w7\n"
    "    step 7, \\n, \\w7, \\w0\n"
    ".endm\n"

    ".macro row i, n, w0, w1, w2, w3, w4, w5, w6, w7\n"
    "    mov 8*\\i(%rsi), %rdx; xor %ebp, %ebp; adox 8*\\i(%rdi), \\w0\n"
    "    step 0, \\n, \\w0, \\w1\n"
    "    mov \\w0, 8*\\i(%rdi)\n"
    "    later_steps \\n, \\w0, \\w1, \\w2, \\w3, \\w4, \\w5, \\w6, \\w7\n"
    ".endm\n"

    ".macro whole_row i, window:vararg\n"
    "    row \\i, 8, \\window\n"
    ".endm\n"

    /* Only i words of the window are in use, so the same bound holds with i for 8. */
    ".macro triangle_row i, w0, others:vararg\n"
    "    row \\i, \\i, \\w0, \\others\n"
    "    mov %rbp, \\w0\n"
    ".endm\n"

    /* The row's word is the one that clears the lowest of the window. It is kept in t. */
    ".macro clearing_row i, w0, w1, others:vararg\n"
    "    mov \\w0, %rdx; imul -24(%rsp), %rdx; xor %ebp, %ebp; mov %rdx, 8*\\i(%rdi)\n"
    "    step 0, 8, \\w0, \\w1\n"
    "    later_steps 8, \\w0, \\w1, \\others\n"
    ".endm\n"

    ".macro load_word i, w0, others:vararg\n"
    "    mov 8*\\i(%rdi), \\w0\n"
    ".endm\n"

    ".macro store_word i, w0, others:vararg\n"
    "    mov \\w0, 8*\\i(%rdi)\n"
    ".endm\n"

    "begin ctp_mulx_add_block\n"
    "    open_window\n"
    ".Lwhole_rows:\n"
    "    rows whole_row\n"
    ".Lnext_rows:\n"
    "    add $64, %rsi; add $64, %rdi; cmp -8(%rsp), %rsi; jne .Lwhole_rows\n"
    "    mov -16(%rsp), %rdi\n"
    "    rows store_word\n"
    "    .irp r, r15, r14, r13, r12, rbp, rbx; pop %\\r; .endr\n"
    "finish ctp_mulx_add_block\n"

    "begin ctp_mulx_add_triangle\n"
    "    open_window\n"
    "    mov %rsi, %rcx\n"
    "    rows triangle_row\n"
    "    jmp .Lnext_rows\n"
    ".size ctp_mulx_add_triangle, . - ctp_mulx_add_triangle\n"

    /* The eight words that clear the block then serve as b, against the rest of m. */
    "begin ctp_mulx_clear_block\n"
    "    open_window\n"
    "    mov %rdi, -16(%rsp); mov %rcx, -24(%rsp); mov %rsi, %rcx\n"
    "    rows load_word\n"
    "    rows clearing_row\n"
    "    mov %rdi, %rcx\n"
    "    jmp .Lnext_rows\n"
    ".size ctp_mulx_clear_block, . - ctp_mulx_clear_block\n"

    /* LEA and JRCXZ leave both chains alone. */
    "begin ctp_mulx_add_diagonal\n"
    "    mov %rdx, %rcx; xor %eax, %eax\n"
    "1:  .irp i, 0, 1, 2, 3, 4, 5, 6, 7\n"
    "        mov 8*\\i(%rsi), %rdx; mulx %rdx, %rax, %rdx\n"
    "        mov 16*\\i(%rdi), %r8; adcx %r8, %r8; adox %rax, %r8; mov %r8, 16*\\i(%rdi)\n"
    "        mov 16*\\i+8(%rdi), %r9; adcx %r9, %r9; adox %rdx, %r9; mov %r9, 16*\\i+8(%rdi)\n"
    "    .endr\n"
    "    lea 64(%rsi), %rsi; lea 128(%rdi), %rdi; lea -8(%rcx), %rcx; jrcxz 2f; jmp 1b\n"
    "2:\n"
    "finish ctp_mulx_add_diagonal\n"

    /* DEC leaves the carry alone, and so does MULX, which stands in for a mask. */
    "begin ctp_mulx_fold\n"
    "    lea (%rsi, %rdx, 8), %r8; mov %rdi, %r9; shr $3, %rdx; mov %rdx, %r10; xor %eax, %eax\n"
    "1:  .irp i, 0, 1, 2, 3, 4, 5, 6, 7\n"
    "        mov 8*\\i(%rsi), %rax; adc 8*\\i(%r8), %rax; mov %rax, 8*\\i(%r9)\n"
    "    .endr\n"
    "    lea 64(%rsi), %rsi; lea 64(%r8), %r8; lea 64(%r9), %r9; dec %rdx; jnz 1b\n"
    "    setc %dl; xor %eax, %eax\n"
    "2:  .irp i, 0, 1, 2, 3, 4, 5, 6, 7\n"
    "        mulx 8*\\i(%rcx), %r8, %r9; mov 8*\\i(%rdi), %rax; sbb %r8, %rax\n"
    "        mov %rax, 8*\\i(%rdi)\n"
    "    .endr\n"
    "    lea 64(%rcx), %rcx; lea 64(%rdi), %rdi; dec %r10; jnz 2b\n"
    "finish ctp_mulx_fold\n"

    ".popsection\n");
/* clang-format on */

void ctp_mulx_product(uint64_t *t, const uint64_t *a, const uint64_t *b, size_t count) {
    memset(t, 0, count * sizeof *t);
    for (size_t i = 0; i < count; i += 8) {
        ctp_mulx_add_block(t + i, a, count, b + i);
    }
}

void ctp_mulx_square(uint64_t *t, const uint64_t *a, size_t count) {
    memset(t, 0, count * sizeof *t);
    for (size_t i = 0; i < count; i += 8) {
        ctp_mulx_add_triangle(t + 2 * i, a + i, count - i);
    }
    ctp_mulx_add_diagonal(t, a, count);
}

void ctp_mulx_reduce(uint64_t *out, uint64_t *t, const uint64_t *m, size_t count, uint64_t factor) {
    for (size_t i = 0; i < count; i += 8) {
        ctp_mulx_clear_block(t + i, m, count, factor);
    }
    ctp_mulx_fold(out, t, count, m);
}

#endif
