#include <dirent.h>
#include <fcntl.h>
#include <sha2.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "platform/native.hpp"

namespace gpuship::platform {

Os host_os() { return Os::Linux; }

Path from_utf8(std::string_view text) { return text; }

std::string to_utf8(const Path& path) { return path.native(); }

Path resolve(const Path& base, const Path& path) { return base / path; }

bool is_file(const Path& path) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored);
}

bool is_folder(const Path& path) {
    std::error_code ignored;
    return std::filesystem::is_directory(path, ignored);
}

bool same_file(const Path& first, const Path& second) {
    std::error_code ignored;
    return std::filesystem::equivalent(first, second, ignored);
}

Path real_path(const Path& path) {
    std::error_code code;
    const Path real = std::filesystem::canonical(path, code);
    return code ? path : real;
}

std::vector<Path> list_folder(const Path& folder) {
    std::vector<Path> entries;
    // Not directory_iterator, which ends the process if an allocation fails.
    const std::unique_ptr<DIR, int (*)(DIR*)> stream(opendir(folder.c_str()), closedir);
    // NOLINTNEXTLINE(concurrency-mt-unsafe): the stream is this thread's alone
    while (const dirent* entry = stream ? readdir(stream.get()) : nullptr) {
        if (const std::string_view name = entry->d_name; name != "." && name != "..") {
            entries.push_back(folder / name);
        }
    }
    std::ranges::sort(entries);
    return entries;
}

File::File(Path path) : path_(std::move(path)) {
    // O_NONBLOCK keeps a FIFO under a library's name from hanging the caller.
    const int descriptor = open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status {};
    if (descriptor < 0 || fstat(descriptor, &status) != 0) {
        const int code = errno;
        if (descriptor >= 0) {
            close(descriptor);
        }
        fail("open", code, std::generic_category().message(code));
    }
    handle_ = descriptor;
    size_ = static_cast<uint64_t>(status.st_size);
}

File::~File() { close(static_cast<int>(handle_)); }

void File::read(uint64_t offset, std::span<std::byte> bytes) const {
    while (!bytes.empty()) {
        const ssize_t count = pread(static_cast<int>(handle_), bytes.data(), bytes.size(),
                                    static_cast<off_t>(offset));
        if (count > 0) {
            bytes = bytes.subspan(static_cast<size_t>(count));
            offset += static_cast<uint64_t>(count);
        } else if (const int code = count == 0 ? EIO : errno; code != EINTR) {
            fail("pread", code, std::generic_category().message(code));
        }
    }
}

Digest native_sha256(const std::function<std::span<std::byte>()>& next_block) {
    SHA2_CTX state;
    SHA256Init(&state);
    for (auto block = next_block(); !block.empty(); block = next_block()) {
        SHA256Update(&state, reinterpret_cast<const uint8_t*>(block.data()), block.size());
    }
    Digest digest;
    SHA256Final(digest.data(), &state);
    return digest;
}

}  // namespace gpuship::platform
