#pragma once

#include "fakes/call.hpp"

struct cudnnContext {
    CUstream_st* stream = nullptr;
};
