#pragma once

#include <nvrtc.h>

#include "common.hpp"

// To PTX, or with `for_linking` to the code that link-time optimisation takes.
inline std::vector<char> compile(const char* source, bool for_linking) {
    nvrtcProgram program = nullptr;
    CHECK(nvrtcCreateProgram(&program, source, "source.cu", 0, nullptr, nullptr));
    const std::vector<const char*> options = {"-arch=compute_75", "-rdc=true", "-dlto"};
    CHECK(nvrtcCompileProgram(program, for_linking ? 3 : 1, options.data()));
    size_t size = 0;
    CHECK((for_linking ? nvrtcGetLTOIRSize : nvrtcGetPTXSize)(program, &size));
    std::vector<char> code(size);
    CHECK((for_linking ? nvrtcGetLTOIR : nvrtcGetPTX)(program, code.data()));
    CHECK(nvrtcDestroyProgram(&program));
    return code;
}
