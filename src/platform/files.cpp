#include "platform/files.hpp"

#include <algorithm>
#include <vector>

#include "core/error.hpp"
#include "platform/native.hpp"

namespace gpuship::platform {

void File::fail(const char* call, int code, const std::string& reason) const {
    throw Error(GPU_ERROR_LIBRARY_DAMAGED, cat(to_utf8(path_), " cannot be read: ", reason))
        .with_remedy(GPU_REMEDY_REINSTALL_PROGRAM,
                     "Check that its permissions and the virus scanner allow reading it, or "
                     "reinstall the program")
        .with_file(to_utf8(path_))
        .with_vendor(call, code);
}

std::string sha256(const File& file, const std::function<void(std::span<const std::byte>)>& visit) {
    std::vector<std::byte> buffer(size_t{1} << 20U);
    uint64_t offset = 0;
    const Digest digest = native_sha256([&] {
        const std::span block(buffer.data(),
                              std::min<uint64_t>(buffer.size(), file.size() - offset));
        file.read(offset, block);
        offset += block.size();
        if (visit) {
            visit(block);
        }
        return block;
    });
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text;
    for (const uint8_t byte : digest) {
        text += {digits[byte / 16], digits[byte % 16]};
    }
    return text;
}

}  // namespace gpuship::platform
