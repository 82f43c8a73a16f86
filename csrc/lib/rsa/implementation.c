/* All of RSA as one translation unit, which is compiled once for each word size. */
#include "bignum/dispatch.h"

#if CTP_HAS_THIS_WORD

#define OPERATION CTP_DECLARE_WORD_IMPL
#include "operations.h"

#include "client.h"
#include "keys.h"
#include "modulus.h"
#include "primes.h"
#include "private.h"
#include "recover.h"

#endif
