#include "api/barrier.hpp"
#include "core/numbers.hpp"
#include "loader/direct_use.hpp"

using namespace gpuship;
using namespace gpuship::api;

namespace {

const loader::LoadedLibrary& find(gpu_library library) {
    const loader::LoadedLibrary* found = loader::library_at(library);
    if (found == nullptr) {
        throw Error(GPU_ERROR_INVALID_HANDLE, "library is not a handle from gpu_library_load");
    }
    return *found;
}

const loader::LoadedLibrary& load(int32_t which, int32_t cuda_major, bool files_only) {
    if (which == GPU_LIBRARY_CUDA_DRIVER) {
        return loader::load_driver(!files_only);
    }
    const std::optional<bundle::Library> known = bundle::find_library(which);
    if (!known) {
        refuse("which is ", which, ", which is not one of its enumerators");
    }
    if (cuda_major != 0 || files_only) {
        in_range("cuda_major", cuda_major, generations.back().cuda, generations.front().cuda);
        if (find_release(*known, cuda_major) == nullptr) {
            refuse("cuda_major is ", cuda_major, ", for which there is no ", library_name(*known));
        }
    }
    const loader::Link link{*known, cuda_major};
    return files_only ? loader::load_files(link) : loader::load_for_card(link);
}

}  // namespace

gpu_status gpu_library_load(int32_t which, int32_t cuda_major, uint32_t flags,
                            gpu_library* library) {
    if (library != nullptr) {
        *library = nullptr;
    }
    return barrier(__func__, [&](Call&) {
        gpu_library& result = required("library", library);
        check_flags("flags", flags, GPU_LOAD_FILES_ONLY);
        const auto& loaded = load(which, cuda_major, (flags & GPU_LOAD_FILES_ONLY) != 0);
        result = reinterpret_cast<gpu_library>(const_cast<loader::LoadedLibrary*>(&loaded));
    });
}

gpu_status gpu_library_symbol(gpu_library library, const char* name, gpu_function* function) {
    if (function != nullptr) {
        *function = nullptr;
    }
    return barrier(__func__, [&](Call&) {
        const loader::LoadedLibrary& found = find(library);
        gpu_function& result = required("function", function);
        result =
            reinterpret_cast<gpu_function>(loader::find_export(found, &required("name", name)));
    });
}

gpu_status gpu_library_get_info(gpu_library library, gpu_library_info* info) {
    return barrier(__func__, [&](Call&) {
        const loader::LoadedLibrary& found = find(library);
        check_output("info", info);
        gpu_library_info result{};
        result.cuda_major = found.cuda;
        result.version_major = found.version[0];
        result.version_minor = found.version[1];
        result.version_patch = found.version[2];
        result.adopted = found.file.adopted ? 1 : 0;
        copy_text(result.path, plain_text(platform::to_utf8(found.file.path)));
        write_struct(info, result);
    });
}

gpu_status gpu_library_require(int32_t which, int32_t cuda_major) {
    if (which == GPU_LIBRARY_CUDA_DRIVER) {
        return GPU_OK;  // gpu_available() insists on it anyway
    }
    const std::optional<bundle::Library> known = bundle::find_library(which);
    if (!known || find_release(*known, cuda_major) == nullptr) {
        return GPU_ERROR_INVALID_ARGUMENT;
    }
    loader::declare({*known, cuda_major});
    return GPU_OK;
}
