// Stands for Nsight: NVTX loads it as an injection library, and it notes each range.
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <string>

#ifdef _WIN32
#define EXPORT extern "C" __declspec(dllexport)
#else
#define EXPORT extern "C"
#endif

namespace {

std::string& trace() {
    static auto* text = new std::string;
    return *text;
}

int NVTX_API push(const char* name) {
    trace() += std::string("(") + name;
    return 0;
}

int NVTX_API pop() {
    trace() += ")";
    return 0;
}

}  // namespace

EXPORT const char* profiler_trace() { return trace().c_str(); }

EXPORT int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table) {
    NvtxFunctionTable table = nullptr;
    unsigned size = 0;
    static_cast<const NvtxExportTableCallbacks*>(get_table(NVTX_ETID_CALLBACKS))
        ->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size);
    *table[NVTX_CBID_CORE_RangePushA] =
        reinterpret_cast<NvtxFunctionPointer>(reinterpret_cast<void*>(push));
    *table[NVTX_CBID_CORE_RangePop] =
        reinterpret_cast<NvtxFunctionPointer>(reinterpret_cast<void*>(pop));
    return 1;
}
