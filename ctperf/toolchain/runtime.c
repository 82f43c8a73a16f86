/* A minimal C library for emulated code, which has no operating system beneath it.
 * Every definition is weak, so that the audited code may bring its own. */
#include <stddef.h>

#define WEAK __attribute__((weak))

#if defined(__aarch64__) || __ARM_ARCH_PROFILE == 'A'
/* The auditor runs code that asks for features a second time, with fewer. */
WEAK unsigned long ctperf_hwcap_mask = ~0UL;
WEAK unsigned ctperf_hwcap_asked;

/* What Linux would say of the emulated CPU, so that code takes the paths that it would there. */
WEAK unsigned long getauxval(unsigned long type) {
#ifdef __aarch64__
    /* Floats, NEON, AES, PMULL, SHA-1, SHA-256 and CRC; SHA-3; SHA-512. */
    const unsigned long features = 0xfb | 1 << 17 | 1 << 21;
#else
    const unsigned long features = 1 << 6 | 1 << 12; /* floats and NEON */
#endif
    ctperf_hwcap_asked = 1;
    return type == 16 ? features & ctperf_hwcap_mask : 0; /* AT_HWCAP */
}

/* The name by which libgcc's atomics ask. */
WEAK unsigned long __getauxval(unsigned long type) __attribute__((alias("getauxval")));
#endif

WEAK void *memmove(void *to, const void *from, size_t length) {
    unsigned char *out = to;
    const unsigned char *in = from;
    for (size_t i = 0; i < length; i++) {
        size_t at = (size_t)to < (size_t)from ? i : length - 1 - i;
        out[at] = in[at];
    }
    return to;
}

/* These two move whole words where they can, so that they do not swamp a count of instructions. */
typedef size_t __attribute__((may_alias)) word;

WEAK void *memcpy(void *to, const void *from, size_t length) {
    size_t i = 0;
    if (((size_t)to | (size_t)from) % sizeof(word) == 0) {
        for (; length - i >= sizeof(word); i += sizeof(word)) {
            *(word *)((char *)to + i) = *(const word *)((const char *)from + i);
        }
    }
    for (; i < length; i++) {
        ((unsigned char *)to)[i] = ((const unsigned char *)from)[i];
    }
    return to;
}

WEAK void *memset(void *to, int byte, size_t length) {
    const word repeated = (word)-1 / 0xff * (unsigned char)byte;
    unsigned char *next = to;
    if ((size_t)to % sizeof(word) == 0) {
        for (; length >= 4 * sizeof(word); length -= 4 * sizeof(word), next += 4 * sizeof(word)) {
            word *const words = (word *)next;
            words[0] = words[1] = words[2] = words[3] = repeated;
        }
    }
    while (length--) {
        *next++ = (unsigned char)byte;
    }
    return to;
}

WEAK void explicit_bzero(void *to, size_t length) {
    memset(to, 0, length);
}

/* Searches and comparisons stop early, as they do in any C library. */
static int compare(const unsigned char *a, const unsigned char *b, size_t length, int is_text) {
    for (size_t i = 0; i < length; i++) {
        if (a[i] != b[i] || (is_text && !a[i])) {
            return a[i] - b[i];
        }
    }
    return 0;
}

WEAK int memcmp(const void *a, const void *b, size_t length) {
    return compare(a, b, length, 0);
}

WEAK int bcmp(const void *a, const void *b, size_t length) {
    return compare(a, b, length, 0);
}

WEAK int strncmp(const char *a, const char *b, size_t length) {
    return compare((const unsigned char *)a, (const unsigned char *)b, length, 1);
}

WEAK int strcmp(const char *a, const char *b) {
    return strncmp(a, b, (size_t)-1);
}

WEAK void *memchr(const void *bytes, int byte, size_t length) {
    for (const unsigned char *next = bytes; length--; next++) {
        if (*next == (unsigned char)byte) {
            return (void *)next;
        }
    }
    return NULL;
}

WEAK size_t strnlen(const char *text, size_t most) {
    const char *end = memchr(text, 0, most);
    return end ? (size_t)(end - text) : most;
}

WEAK size_t strlen(const char *text) {
    return (size_t)((const char *)memchr(text, 0, (size_t)-1) - text);
}

WEAK char *strchr(const char *text, int character) {
    return memchr(text, character, strlen(text) + 1);
}

WEAK char *strcpy(char *to, const char *from) {
    return memcpy(to, from, strlen(from) + 1);
}

/* Compilers call this of their own accord, for a strcpy whose end is needed. */
WEAK char *stpcpy(char *to, const char *from) {
    size_t length = strlen(from);
    return (char *)memcpy(to, from, length + 1) + length;
}

WEAK char *strncpy(char *to, const char *from, size_t length) {
    size_t copied = strnlen(from, length);
    memset(to + copied, 0, length - copied);
    return memcpy(to, from, copied);
}

WEAK char *strcat(char *to, const char *from) {
    stpcpy(to + strlen(to), from);
    return to;
}

/* The emulator puts zeros here afresh for each input, so nothing needs to be freed. */
enum { HEAP_START = 0x50000000, HEAP_BYTES = 1 << 22, ALIGNMENT = 16 };

WEAK void *malloc(size_t length) {
    static size_t used;
    if (length > HEAP_BYTES || used + length > HEAP_BYTES) {
        return NULL;
    }
    void *block = (void *)(HEAP_START + used);
    used += (length + ALIGNMENT) & ~(size_t)(ALIGNMENT - 1);
    return block;
}

WEAK void *calloc(size_t count, size_t size) {
    /* Added up, since a wide product or a quotient would need the compiler's helpers. */
    size_t length = 0;
    while (count-- > 0 && size <= HEAP_BYTES && length <= HEAP_BYTES) {
        length += size;
    }
    return size > HEAP_BYTES ? NULL : malloc(length);
}

/* Blocks lie in order, so the old one ends before the new one starts. */
WEAK void *realloc(void *old, size_t length) {
    char *block = malloc(length);
    const size_t gap = (size_t)block - (size_t)old;
    return block && old ? memcpy(block, old, length < gap ? length : gap) : block;
}

WEAK void free(void *block) {
    (void)block;
}

/* C++'s operators new and delete, and the forms of them that take an array or a size. */
#if __SIZEOF_SIZE_T__ == 8
#define WITH_SIZE(name) name "m"
#else
#define WITH_SIZE(name) name "j"
#endif
#define SAME_AS(function) __attribute__((weak, alias(#function)))

__typeof__(malloc) new_object __asm__(WITH_SIZE("_Znw")) SAME_AS(malloc);
__typeof__(malloc) new_array __asm__(WITH_SIZE("_Zna")) SAME_AS(malloc);
__typeof__(free) delete_object __asm__("_ZdlPv") SAME_AS(free);
__typeof__(free) delete_array __asm__("_ZdaPv") SAME_AS(free);
__typeof__(free) delete_sized_object __asm__(WITH_SIZE("_ZdlPv")) SAME_AS(free);
__typeof__(free) delete_sized_array __asm__(WITH_SIZE("_ZdaPv")) SAME_AS(free);

/* No destructor of a global is ever run. */
WEAK void *__dso_handle;

WEAK int __cxa_atexit(void) {
    return 0;
}

/* A trace sets the seed for each secret, as it does for the system's randomness on a real CPU.
 * The generator is Marsaglia's xorshift, which needs no multiplier. */
WEAK unsigned ctperf_random_state = 1;

/* GRND_INSECURE, with which a runtime such as Rust's asks for the keys of its hash tables. */
enum { NOT_FOR_SECRETS = 4 };

WEAK long getrandom(void *bytes, size_t length, unsigned flags) {
    static unsigned public_state = 1;
    unsigned *state = flags & NOT_FOR_SECRETS ? &public_state : &ctperf_random_state;
    for (size_t i = 0; i < length; i++) {
        *state ^= *state << 13;
        *state ^= *state >> 17;
        *state ^= *state << 5;
        ((unsigned char *)bytes)[i] = (unsigned char)(*state >> 8);
    }
    return (long)length;
}

WEAK int getentropy(void *bytes, size_t length) {
    getrandom(bytes, length, 0);
    return 0;
}

WEAK void abort(void) {
    __builtin_trap();
}

WEAK void __cxa_pure_virtual(void) {
    __builtin_trap();
}

WEAK void __assert_fail(void) {
    __builtin_trap();
}

WEAK void __stack_chk_fail(void) {
    __builtin_trap();
}

WEAK size_t __stack_chk_guard;

#ifdef __arm__
/* The ARM ABI's names for the same, for each alignment that the caller can promise. */
#define ARM_HELPERS(alignment)                                                                     \
    WEAK void __aeabi_memcpy##alignment(void *to, const void *from, size_t length) {               \
        memcpy(to, from, length);                                                                  \
    }                                                                                              \
    WEAK void __aeabi_memmove##alignment(void *to, const void *from, size_t length) {              \
        memmove(to, from, length);                                                                 \
    }                                                                                              \
    WEAK void __aeabi_memset##alignment(void *to, size_t length, int byte) {                       \
        memset(to, byte, length);                                                                  \
    }                                                                                              \
    WEAK void __aeabi_memclr##alignment(void *to, size_t length) {                                 \
        memset(to, 0, length);                                                                     \
    }

ARM_HELPERS()
ARM_HELPERS(4)
ARM_HELPERS(8)

/* Unwinding tables name these, and libgcc raises a signal on division by zero. */
WEAK void __aeabi_unwind_cpp_pr0(void) {
}

WEAK void __aeabi_unwind_cpp_pr1(void) {
}

WEAK void raise(void) {
    __builtin_trap();
}
#endif
