/* Keccak with a lane in each of AVX-512's 32 registers, which rotate and take three inputs. */
#include "hash/kernels.h"

#if CTP_X86_IMPLS
#include <immintrin.h>

typedef __m128i lane;

#define KECCAK ctp_keccak_avx512
#define TARGET CTP_FOR_AVX512
#define LOAD(bytes) _mm_loadl_epi64((const lane *)(bytes))
#define STORE(bytes, a) _mm_storel_epi64((lane *)(bytes), a)
#define CONSTANT LOAD
#define XOR _mm_xor_si128
#define XOR3(a, b, c) _mm_ternarylogic_epi64(a, b, c, 0x96)
#define CHI(a, b, c) _mm_ternarylogic_epi64(a, b, c, 0xd2)
#define XOR_ROTATED(a, b) XOR(a, _mm_rol_epi64(b, 1))
#define ROTATED_XOR(a, b, bits) _mm_rol_epi64(XOR(a, b), bits)
#include "hash/keccak.h"
#endif
