/* Run-time detection of optional CPU features. */
#ifndef CTPERF_CPU_H
#define CTPERF_CPU_H

enum {
    CTP_CPU_ADX = 1 << 0, /* with BMI1 and BMI2 */
    CTP_CPU_AVX2 = 1 << 1,
    CTP_CPU_AVX512 = 1 << 2, /* F, BW, DQ and VL */
    CTP_CPU_IFMA = 1 << 3,   /* with F and VL */
    CTP_CPU_AES = 1 << 4,
    CTP_CPU_VAES = 1 << 5,
    CTP_CPU_SHA = 1 << 6, /* SHA-1 and SHA-256 */
    CTP_CPU_BMI = 1 << 7, /* 1 and 2 */
    CTP_CPU_NEON = 1 << 8,
    CTP_CPU_SHA3 = 1 << 9, /* ARMv8.2's instructions for SHA-3 and SHA-512 */
};

/* 1 if the CPU and the operating system support all of these. */
int ctp_cpu_supports(unsigned features);

/* The same, but 0 on a portable back end, and "avx2" stops short of VAES and AVX-512: that is how
 * each narrower implementation gets to run. */
int ctp_cpu_has(unsigned features);

/* Whether "adx" may use AVX-512 IFMA: see ctp_backend_allow_ifma. */
int ctp_ifma_usable(void);

#endif
