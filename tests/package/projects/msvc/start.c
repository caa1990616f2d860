/* Starts a program as Microsoft's runtime does: the linker sorts these sections by name, and the
 * initialisers between them are called before main. */
#include "runtime.h"

typedef void (*Initialiser)(void);

#pragma section(".CRT$XCA", read)
#pragma section(".CRT$XCZ", read)
__declspec(allocate(".CRT$XCA")) const Initialiser first = NULL;
__declspec(allocate(".CRT$XCZ")) const Initialiser last = NULL;

int _fltused;
int main(void);

void start(void) {
    for (const Initialiser* volatile next = &first; next != &last; ++next) {
        if (*next != NULL) {
            (*next)();
        }
    }
    exit(main());
}
