// The stand-in driver: compiling PTX. An image is the checked text behind a header.
#include <cstdio>
#include <cstring>

#include "fakes/driver_state.hpp"

using namespace fakes;

struct CUlinkState_st {
    std::string image;
};

namespace {

// Like an ELF file it has zeros near its start, so a copy that takes it for a string is cut short.
struct ImageHeader {
    uint32_t magic = 0x464C457F;
    int32_t capability = 0;
    uint64_t text_bytes = 0;
};

std::map<CUlinkState, std::unique_ptr<CUlinkState_st>>& links() {
    static auto* instance = new std::map<CUlinkState, std::unique_ptr<CUlinkState_st>>;
    return *instance;
}

// The driver reads PTX up to its zero, whatever size it is given.
std::string_view text_in(const char* data, size_t bytes) {
    const std::string_view text(data, bytes);
    if (!text.ends_with('\0') && data[bytes] != '\0') {
        throw ptx::Fault("PTX does not end with a zero");
    }
    return text.substr(0, text.find('\0'));
}

}  // namespace

CUresult fakes::misuse(const char* cause) {
    static_cast<void>(std::fprintf(stderr, "stand-in driver: %s\n", cause));
    return misuse();
}

CUresult fakes::read_linked_image(const void* image, std::shared_ptr<const ptx::Program>& program) {
    const auto* bytes = static_cast<const char*>(image);
    if (std::strchr("./\n", bytes[0]) != nullptr && bytes[0] != '\0') {
        return misuse("cuModuleLoadData holds up every launch while it compiles PTX");
    }
    ImageHeader header;
    if (std::memcmp(bytes, &header.magic, sizeof header.magic) != 0) {
        return CUDA_ERROR_INVALID_IMAGE;
    }
    std::memcpy(&header, bytes, sizeof header);
    const int capability = current_card().capability;
    if (header.capability / 10 != capability / 10 || header.capability > capability) {
        return CUDA_ERROR_NO_BINARY_FOR_GPU;
    }
    try {
        program = std::make_shared<const ptx::Program>(
            ptx::parse({bytes + sizeof header, header.text_bytes}, capability));
    } catch (const ptx::Fault& fault) {
        misuse(fault.what());
        return CUDA_ERROR_INVALID_IMAGE;
    }
    return CUDA_SUCCESS;
}

CUresult cuLinkCreate_v2(unsigned /*count*/, CUjit_option* /*options*/, void** /*values*/,
                         CUlinkState* link) {
    return entry(__func__, acquiring, [&] {
        auto made = std::make_unique<CUlinkState_st>();
        *link = made.get();
        links()[*link] = std::move(made);
    });
}

CUresult cuLinkAddData_v2(CUlinkState link, CUjitInputType type, void* data, size_t bytes,
                          const char* /*name*/, unsigned /*count*/, CUjit_option* /*options*/,
                          void** /*values*/) {
    return entry(__func__, in_context, [&] {
        if (!links().contains(link) || !link->image.empty() || type != CU_JIT_INPUT_PTX) {
            return misuse("cuLinkAddData takes one PTX text for each live link");
        }
        if (fake_control()->compiler_code != 0) {
            return static_cast<CUresult>(fake_control()->compiler_code);
        }
        try {
            const std::string_view text = text_in(static_cast<const char*>(data), bytes);
            const ImageHeader header{.capability = current_card().capability,
                                     .text_bytes = text.size()};
            ptx::parse(text, header.capability);
            if (fake_control()->on_compile != nullptr) {
                fake_control()->on_compile(text.data());
            }
            link->image.assign(reinterpret_cast<const char*>(&header), sizeof header).append(text);
        } catch (const ptx::Fault& fault) {
            misuse(fault.what());
            return CUDA_ERROR_INVALID_PTX;
        }
        return CUDA_SUCCESS;
    });
}

CUresult cuLinkComplete(CUlinkState link, void** image, size_t* bytes) {
    return entry(__func__, in_context, [&] {
        if (!links().contains(link) || link->image.empty()) {
            return misuse("cuLinkComplete has nothing to link");
        }
        *image = link->image.data();
        *bytes = link->image.size();
        ++fake_control()->compilations;
        return CUDA_SUCCESS;
    });
}

CUresult cuLinkDestroy(CUlinkState link) {
    return entry(__func__, releasing,
                 [&] { return links().erase(link) != 0 ? CUDA_SUCCESS : misuse(); });
}
