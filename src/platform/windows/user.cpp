#include "platform/user.hpp"

#include "platform/windows/win32.hpp"
// aclapi.h needs windows.h before it.
#include <aclapi.h>

#include "platform/process.hpp"

namespace gpuship::platform {

Path users_data_folder() {
    const Path folder = from_utf8(environment("LOCALAPPDATA").value_or(""));
    return folder.is_absolute() ? folder : Path();
}

// What an elevated process makes belongs to the administrators' group, and not to its user.
bool is_own_folder(const Path& folder) {
    const Handle handle = is_folder(folder) ? open_existing(folder, READ_CONTROL) : Handle();
    PSID owner = nullptr;
    PSECURITY_DESCRIPTOR descriptor = nullptr;
    if (!handle || GetSecurityInfo(handle.get(), SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION, &owner,
                                   nullptr, nullptr, nullptr, &descriptor) != ERROR_SUCCESS) {
        return false;
    }
    const std::unique_ptr<void, decltype(&LocalFree)> descriptor_owner(descriptor, LocalFree);
    HANDLE opened = nullptr;
    OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &opened);
    const Handle token(opened);
    // Either answer starts with a pointer to its SID.
    struct {
        PSID sid;
        std::array<std::byte, sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE> room;
    } own{};
    const auto ask = [&](TOKEN_INFORMATION_CLASS question) {
        DWORD size = 0;
        return GetTokenInformation(token.get(), question, &own, sizeof own, &size) != 0;
    };
    return owner != nullptr && ask(TokenOwner) &&
           (IsWellKnownSid(own.sid, WinBuiltinAdministratorsSid) != 0 || ask(TokenUser)) &&
           EqualSid(owner, own.sid) != 0;
}

}  // namespace gpuship::platform
