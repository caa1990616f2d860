#include "platform/windows/win32.hpp"
// bcrypt.h needs windows.h before it.
#include <bcrypt.h>

#include <algorithm>
#include <bit>
#include <optional>

#include "core/error.hpp"
#include "platform/native.hpp"

namespace gpuship::platform {
namespace {

// The volume, then the two halves of the file's number on it.
using FileIdentity = std::array<uint64_t, 3>;

// ReFS, as on a Dev Drive, needs all 128 bits. FAT and some servers have the older call only.
std::optional<FileIdentity> identity(const Path& path) {
    const Handle handle = open_existing(path, 0);
    if (!handle) {
        return std::nullopt;
    }
    FileIdentity found{};
    if (FILE_ID_INFO wide{};
        GetFileInformationByHandleEx(handle.get(), FileIdInfo, &wide, sizeof wide) != 0) {
        found = std::bit_cast<FileIdentity>(wide);
    } else if (BY_HANDLE_FILE_INFORMATION info{};
               GetFileInformationByHandle(handle.get(), &info) != 0) {
        found = {info.dwVolumeSerialNumber,
                 uint64_t{info.nFileIndexHigh} << 32U | info.nFileIndexLow, 0};
    }
    // Some network file systems give every file the number 0.
    return (found[1] | found[2]) != 0 ? std::optional(found) : std::nullopt;
}

void check_bcrypt(const char* call, NTSTATUS status) {
    if (status < 0) {
        throw Error(GPU_ERROR_VENDOR_FAILED, "Windows could not compute a SHA-256")
            .with_vendor(call, status);
    }
}

HANDLE as_handle(intptr_t value) {
    return reinterpret_cast<HANDLE>(value);  // NOLINT(performance-no-int-to-ptr): it was one
}

}  // namespace

Os host_os() { return Os::Windows; }

Path from_utf8(std::string_view text) { return widen(text); }

std::string to_utf8(const Path& path) { return narrow(path.native()); }

Path resolve(const Path& base, const Path& path) {
    // libstdc++ does not take \\server\share for absolute.
    const bool is_network = path.native().starts_with(LR"(\\)") || path.native().starts_with(L"//");
    return short_form(long_form(is_network ? path : base / path));
}

bool is_file(const Path& path) {
    const DWORD attributes = GetFileAttributesW(long_form(path).c_str());
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) == 0;
}

bool is_folder(const Path& path) {
    const DWORD attributes = GetFileAttributesW(long_form(path).c_str());
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
}

bool same_file(const Path& first, const Path& second) {
    if (CompareStringOrdinal(long_form(first).c_str(), -1, long_form(second).c_str(), -1, TRUE) ==
        CSTR_EQUAL) {
        return true;
    }
    const auto first_identity = identity(first);
    return first_identity && first_identity == identity(second);
}

Path real_path(const Path& path) {
    const Handle file = open_existing(path, 0);
    const std::wstring real = filled_text([&](wchar_t* buffer, DWORD room) {
        return file ? GetFinalPathNameByHandleW(file.get(), buffer, room, 0) : 0;
    });
    return real.empty() ? path : short_form(real);
}

std::vector<Path> list_folder(const Path& folder) {
    std::vector<Path> entries;
    WIN32_FIND_DATAW found{};
    HANDLE first = FindFirstFileW(long_form(folder / "*").c_str(), &found);
    if (first == INVALID_HANDLE_VALUE) {
        return entries;
    }
    const std::unique_ptr<void, void (*)(void*)> search(first,
                                                        [](void* handle) { FindClose(handle); });
    do {
        if (const std::wstring_view name = found.cFileName; name != L"." && name != L"..") {
            entries.push_back(folder / name);
        }
    } while (FindNextFileW(search.get(), &found) != 0);
    std::ranges::sort(entries);
    return entries;
}

File::File(Path path) : path_(std::move(path)) {
    Handle handle = open_existing(path_, GENERIC_READ);
    LARGE_INTEGER size{};
    if (!handle || GetFileSizeEx(handle.get(), &size) == 0) {
        const DWORD code = GetLastError();
        fail("CreateFileW", static_cast<int>(code), error_text(code));
    }
    size_ = static_cast<uint64_t>(size.QuadPart);
    handle_ = reinterpret_cast<intptr_t>(handle.release());
}

File::~File() { CloseHandle(as_handle(handle_)); }

void File::read(uint64_t offset, std::span<std::byte> bytes) const {
    while (!bytes.empty()) {
        OVERLAPPED position{};
        position.Offset = static_cast<DWORD>(offset);
        position.OffsetHigh = static_cast<DWORD>(offset >> 32U);
        const auto wanted = static_cast<DWORD>(std::min(bytes.size(), size_t{1} << 24U));
        DWORD count = 0;
        const bool done =
            ReadFile(as_handle(handle_), bytes.data(), wanted, &count, &position) != 0;
        if (!done || count == 0) {
            const DWORD code = done ? ERROR_HANDLE_EOF : GetLastError();
            fail("ReadFile", static_cast<int>(code), error_text(code));
        }
        bytes = bytes.subspan(count);
        offset += count;
    }
}

Digest native_sha256(const std::function<std::span<std::byte>()>& next_block) {
    BCRYPT_ALG_HANDLE provider = nullptr;
    check_bcrypt("BCryptOpenAlgorithmProvider",
                 BCryptOpenAlgorithmProvider(&provider, BCRYPT_SHA256_ALGORITHM, nullptr, 0));
    const std::unique_ptr<void, void (*)(void*)> provider_owner(
        provider, [](void* handle) { BCryptCloseAlgorithmProvider(handle, 0); });
    BCRYPT_HASH_HANDLE hash = nullptr;
    check_bcrypt("BCryptCreateHash", BCryptCreateHash(provider, &hash, nullptr, 0, nullptr, 0, 0));
    const std::unique_ptr<void, void (*)(void*)> hash_owner(
        hash, [](void* handle) { BCryptDestroyHash(handle); });
    for (auto block = next_block(); !block.empty(); block = next_block()) {
        check_bcrypt("BCryptHashData", BCryptHashData(hash, reinterpret_cast<UCHAR*>(block.data()),
                                                      static_cast<ULONG>(block.size()), 0));
    }
    Digest digest;
    check_bcrypt("BCryptFinishHash",
                 BCryptFinishHash(hash, digest.data(), static_cast<ULONG>(digest.size()), 0));
    return digest;
}

}  // namespace gpuship::platform
