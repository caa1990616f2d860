#include "shim/bindings.hpp"

#include <gpuship/library.h>

#include <algorithm>

#include "core/error.hpp"
#include "shim/cublas.hpp"
#include "shim/cudnn.hpp"
#include "shim/cufft.hpp"
#include "shim/properties.hpp"

namespace gpuship::shim {
namespace {

struct Binding {
    int32_t library;
    Identity (*identify)(const platform::Module& module);
    void (*bind)(const platform::Module& module);  // null if there is nothing more to do
};

// A process can hold one cuDNN only, which is bound as it is identified.
constexpr std::array bindings = {Binding{GPU_LIBRARY_CUFFT, cufft::identify, cufft::bind},
                                 Binding{GPU_LIBRARY_CUBLASLT, cublaslt::identify, nullptr},
                                 Binding{GPU_LIBRARY_CUBLAS, cublas::identify, cublas::bind},
                                 Binding{GPU_LIBRARY_CUDNN, cudnn::identify, nullptr}};

template <typename Function, typename Ask>
Identity identify_by(const platform::Module& module, const char* name, const Ask& ask) {
    platform::prepare_for_foreign_calls();
    Identity identity;
    Export<Function> function;
    function.bind(module, name, identity.missing);
    if (identity.missing.empty()) {
        identity.version = ask(function);
    }
    return identity;
}

void check_answer(const char* function, int code) {
    if (code != 0) {
        throw Error(GPU_ERROR_VENDOR_FAILED, "One of NVIDIA's libraries did not give its version")
            .with_vendor(function, code);
    }
}

}  // namespace

Identity identify_by_property(const platform::Module& module, const char* function) {
    return identify_by<int (*)(libraryPropertyType, int*)>(module, function, [&](const auto& call) {
        return version_from_properties([&](libraryPropertyType type, int* value) {
            check_answer(function, call(type, value));
        });
    });
}

Identity identify_by_pair(const platform::Module& module, const char* function) {
    return identify_by<int (*)(int*, int*)>(module, function, [&](const auto& call) {
        int major = 0;
        int minor = 0;
        check_answer(function, call(&major, &minor));
        return Version::of(major, minor, 0);
    });
}

Identity identify_by_struct(const platform::Module& module, const char* function) {
    return identify_by<const int* (*)()>(module, function, [&](const auto& call) {
        const int* numbers = call();
        check_answer(function, numbers == nullptr ? -1 : 0);
        return Version::of(numbers[0], numbers[1], numbers[2]);
    });
}

std::optional<Identity> identify_library(int32_t library, const platform::Module& module) {
    const auto found = std::ranges::find(bindings, library, &Binding::library);
    return found == bindings.end() ? std::nullopt : std::optional(found->identify(module));
}

int driver_cuda_version(const platform::Module& module) {
    int version = 0;
    identify_by<int (*)(int*)>(module, "cuDriverGetVersion", [&](const auto& call) {
        call(&version);
        return Version();
    });
    return version;
}

void bind_library(int32_t library, const platform::Module& module) {
    if (const auto found = std::ranges::find(bindings, library, &Binding::library);
        found != bindings.end() && found->bind != nullptr) {
        found->bind(module);
    }
}

}  // namespace gpuship::shim
