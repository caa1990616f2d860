// Driver functions that the tests call and gpuship does not: in place of cudart, or as the host.
#pragma once

#define RELAY_EXTRA_FUNCTIONS(X) \
    X(cuDriverGetVersion)        \
    X(cuCtxCreate_v2)            \
    X(cuDevicePrimaryCtxReset_v2)
