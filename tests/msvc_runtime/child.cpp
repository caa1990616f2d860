// The cases that need a process of their own. The exit code is the result.
//
//     msvc_subject_child exe|dll cookie|exit|overrun|unwind0|unwind1|unwind2

#include <windows.h>

#include <bit>
#include <string_view>

#include "subject.h"

int main(int argc, char** argv) {
    if (argc != 3) {
        return 2;
    }
    SetErrorMode(SEM_NOGPFAULTERRORBOX);
    auto* find_subject = msvc_subject;
    if (std::string_view(argv[1]) == "dll") {
        find_subject = std::bit_cast<decltype(find_subject)>(
            GetProcAddress(LoadLibraryW(L"msvc_subject.dll"), "msvc_subject"));
    }
    const Subject& subject = *find_subject();

    const std::string_view action = argv[2];
    if (action == "cookie") {
        return static_cast<int>(subject.cookie());
    }
    if (action == "exit") {
        subject.call_at_exit([] { TerminateProcess(GetCurrentProcess(), 42); });
    } else if (action == "overrun") {
        subject.fill_buffer(32, 0);
    } else if (action.starts_with("unwind")) {
        try {
            subject.guarded_frames[action.back() - '0']([] { throw 0; }, 1);
        } catch (int) {
        }
    }
    return 0;
}
