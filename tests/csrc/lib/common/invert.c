/* csrc/lib/common/invert.h alone, at the size and word that the command line defines. */
#include "words.h"

#include "common/invert.h"

void invert(word *x, const word *modulus, int is_public) {
    if (is_public) {
        invert_words_vartime(x, modulus);
    } else {
        invert_words(x, modulus);
    }
}
