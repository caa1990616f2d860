// It needs no card.
#include <nvJitLink.h>

#include <cstring>

#include "common.hpp"
#include "squares.hpp"

int main() {
    const char* option = "-arch=sm_75";
    nvJitLinkHandle linker = nullptr;
    CHECK(nvJitLinkCreate(&linker, 1, &option));
    CHECK(nvJitLinkAddData(linker, NVJITLINK_INPUT_PTX, squares_ptx, std::strlen(squares_ptx) + 1,
                           "squares"));
    CHECK(nvJitLinkComplete(linker));
    size_t size = 0;
    CHECK(nvJitLinkGetLinkedCubinSize(linker, &size));
    std::vector<char> code(size);
    CHECK(nvJitLinkGetLinkedCubin(linker, code.data()));
    show("machine code", code);
    CHECK(nvJitLinkDestroy(&linker));
}
