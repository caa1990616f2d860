#include <doctest/doctest.h>
#include <windows.h>

#include <array>
#include <atomic>
#include <bit>
#include <climits>
#include <latch>
#include <set>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "subject.h"

extern "C" {
void _Init_thread_header(int* guard) noexcept;
void _Init_thread_footer(int* guard) noexcept;
void _Init_thread_abort(int* guard) noexcept;
}

namespace {

constexpr DWORD failed_fast = 0xC0000409;  // STATUS_STACK_BUFFER_OVERRUN
constexpr const wchar_t* dll_name = L"msvc_subject.dll";

const int trace_seen_by_gcc_constructor = msvc_subject()->initializer_trace();

class SubjectDll {
public:
    SubjectDll() { REQUIRE(module_ != nullptr); }
    SubjectDll(const SubjectDll&) = delete;
    SubjectDll& operator=(const SubjectDll&) = delete;
    ~SubjectDll() { FreeLibrary(module_); }

    const Subject& subject() const {
        return *std::bit_cast<decltype(&msvc_subject)>(GetProcAddress(module_, "msvc_subject"))();
    }

private:
    HMODULE module_ = LoadLibraryW(dll_name);
};

template <typename Check>
void for_each_subject(Check check) {
    SUBCASE("from an archive") { check(*msvc_subject()); }
    SUBCASE("in a DLL") { check(SubjectDll().subject()); }
}

DWORD run_child(const std::string& module, const std::string& action) {
    std::string command = "msvc_subject_child.exe " + module + " " + action;
    STARTUPINFOA startup{};
    startup.cb = sizeof startup;
    PROCESS_INFORMATION child{};
    REQUIRE(CreateProcessA(nullptr, command.data(), nullptr, nullptr, FALSE, 0, nullptr, nullptr,
                           &startup, &child));
    WaitForSingleObject(child.hProcess, INFINITE);
    DWORD exit_code = 0;
    GetExitCodeProcess(child.hProcess, &exit_code);
    CloseHandle(child.hThread);
    CloseHandle(child.hProcess);
    return exit_code;
}

}  // namespace

TEST_CASE("initialisers run once, in order, after the cookie is set and before GCC's") {
    CHECK(trace_seen_by_gcc_constructor == 12);
    for_each_subject([](const Subject& subject) {
        CHECK(subject.initializer_trace() == 12);
        CHECK(subject.cookie() != 0);
        CHECK((subject.cookie() >> 48) == 0);
        CHECK(subject.cookie_seen_by_first_initializer() == subject.cookie());
    });
}

TEST_CASE("static destructors run when the process ends") {
    CHECK(run_child("exe", "exit") == 42);
    CHECK(run_child("dll", "exit") == 42);
}

TEST_CASE("the cookie differs between runs") {
    std::set<DWORD> cookies;
    for (const char* module : {"exe", "exe", "exe", "dll", "dll", "dll"}) {
        cookies.insert(run_child(module, "cookie"));
    }
    CHECK(cookies.size() == 6);
}

TEST_CASE("the cookie check keeps return values") {
    for_each_subject([](const Subject& subject) {
        CHECK(subject.fill_buffer(16, 0x0123456789abcdef) == 0x0123456789abcdef);
        CHECK(subject.fill_buffer_real(16, 2.5) == 2.5);
    });
}

TEST_CASE("an exception passes through intact guarded frames") {
    for_each_subject([](const Subject& subject) {
        for (const GuardedFrame frame : subject.guarded_frames) {
            CHECK_THROWS_AS(frame([] { throw std::range_error("passing"); }, 0), std::range_error);
        }
    });
}

TEST_CASE("an overwritten cookie ends the process, on return or in an exception") {
    for (const std::string module : {"exe", "dll"}) {
        for (const std::string action : {"overrun", "unwind0", "unwind1", "unwind2"}) {
            CAPTURE(module);
            CAPTURE(action);
            CHECK(run_child(module, action) == failed_fast);
        }
    }
}

TEST_CASE("a large frame on a fresh stack keeps its arguments") {
    for_each_subject([](const Subject& subject) {
        int sum = 0;
        std::thread([&] { sum = subject.sum_in_large_frame(1, 20, 300, 4000); }).join();
        CHECK(sum == 4321);
    });
}

// Wine commits whole stacks, so the case above would pass there with no probe at all.
TEST_CASE("a large frame is probed in pages that the function never uses") {
    static char* trap = nullptr;
    static int faults = 0;
    const auto disarm_trap = [](EXCEPTION_POINTERS* exception) -> LONG {
        if (exception->ExceptionRecord->ExceptionCode != EXCEPTION_ACCESS_VIOLATION ||
            ++faults > 1) {
            return EXCEPTION_CONTINUE_SEARCH;
        }
        DWORD previous = 0;
        VirtualProtect(trap, 1, PAGE_READWRITE, &previous);
        return EXCEPTION_CONTINUE_EXECUTION;
    };
    const auto sum = msvc_subject()->sum_in_large_frame;
    sum(0, 0, 0, 0);  // Commits the pages.

    trap = static_cast<char*>(__builtin_frame_address(0)) - 256 * 1024;
    void* handler = AddVectoredExceptionHandler(TRUE, disarm_trap);
    DWORD previous = 0;
    REQUIRE(VirtualProtect(trap, 1, PAGE_NOACCESS, &previous));
    sum(0, 0, 0, 0);
    VirtualProtect(trap, 1, PAGE_READWRITE, &previous);
    RemoveVectoredExceptionHandler(handler);
    CHECK(faults == 1);
}

TEST_CASE("an indirect call built for Control Flow Guard arrives") {
    for_each_subject([](const Subject& subject) {
        CHECK(subject.call_indirectly([](int a, double b) { return a * b; }, 3, 1.5) == 4.5);
    });
}

TEST_CASE("racing threads construct each static once, and all see it complete") {
    for_each_subject([](const Subject& subject) {
        static std::atomic<int> constructions;
        constructions = 0;
        const auto make = [](int index) {
            ++constructions;
            Sleep(2);
            return 1000 + index;
        };

        constexpr int thread_count = 16;
        std::atomic<int> wrong_values = 0;
        std::latch start(thread_count);
        std::vector<std::jthread> threads;
        threads.reserve(thread_count);
        for (int thread = 0; thread < thread_count; ++thread) {
            threads.emplace_back([&, thread] {
                start.arrive_and_wait();
                for (int step = 0; step < static_count; ++step) {
                    const int index = thread % 2 == 0 ? step : static_count - 1 - step;
                    wrong_values += subject.local_static(index, make) != 1000 + index;
                }
            });
        }
        threads.clear();
        CHECK(constructions == static_count);
        CHECK(wrong_values == 0);
    });
}

TEST_CASE("each thread has its own epoch and thread-locals, even one older than the DLL") {
    const Subject* subject = nullptr;
    std::latch loaded(1);
    std::array<int, 3> seen{};
    std::thread older([&] {
        loaded.wait();
        seen[0] = subject->thread_epoch();
        subject->local_static(0, nullptr);
        seen[1] = subject->thread_epoch();
        seen[2] = subject->next_thread_local();
    });

    const SubjectDll dll;
    subject = &dll.subject();
    subject->local_static(0, [](int) { return 0; });
    CHECK(subject->thread_epoch() == INT_MIN + 1);
    CHECK(subject->next_thread_local() == 100);
    loaded.count_down();
    older.join();
    CHECK(seen == std::array{INT_MIN, INT_MIN + 1, 100});
}

TEST_CASE("a waiting thread takes over an abandoned static") {
    int guard = 0;
    _Init_thread_header(&guard);
    bool claimed = false;
    std::thread waiter([&] {
        _Init_thread_header(&guard);
        claimed = guard == -1;
        _Init_thread_footer(&guard);
    });
    Sleep(20);
    _Init_thread_abort(&guard);
    waiter.join();
    CHECK(claimed);
    CHECK(guard < -1);
}

TEST_CASE("a reloaded DLL starts afresh, more often than there are TLS slots") {
    constexpr int loads = 1200;
    static int unloads = 0;
    std::set<uint64_t> cookies;
    for (int load = 0; load < loads; ++load) {
        const SubjectDll dll;
        const Subject& subject = dll.subject();
        REQUIRE(subject.initializer_trace() == 12);
        REQUIRE(subject.thread_epoch() == INT_MIN);
        REQUIRE(subject.local_static(0, [](int) { return unloads; }) == load);
        subject.call_at_exit([] { ++unloads; });
        cookies.insert(subject.cookie());
    }
    CHECK(unloads == loads);
    CHECK(cookies.size() == loads);
    CHECK(GetModuleHandleW(dll_name) == nullptr);
}

TEST_CASE("formatting follows the Universal CRT") {
    const auto print = msvc_subject()->print;
    constexpr uint64_t legacy = 1, standard = 2;

    char text[64];
    CHECK(print(legacy, text, SIZE_MAX, "%s %zu %I64d %.1f %ls", "a", size_t{1} << 32, -5LL, 2.5,
                L"w") == 21);
    CHECK(std::string(text) == "a 4294967296 -5 2.5 w");
    CHECK(print(legacy, nullptr, 0, "%d", 1234) == 4);
    CHECK(print(standard, nullptr, 0, "%d", 1234) == 4);

    struct Row {
        uint64_t options;
        size_t size;
        int result;
        const char* bytes;
    };
    for (const Row& row : {
             Row{legacy, 5, 4, "1234\0."},
             Row{legacy, 4, 4, "1234.."},
             Row{legacy, 3, -1, "123..."},
             Row{legacy, 0, -1, "......"},
             Row{standard, 5, 4, "1234\0."},
             Row{standard, 4, 4, "123\0.."},
             Row{standard, 0, 4, "......"},
         }) {
        CAPTURE(row.options);
        CAPTURE(row.size);
        std::string buffer(6, '.');
        CHECK(print(row.options, buffer.data(), row.size, "%d", 1234) == row.result);
        CHECK(buffer == std::string(row.bytes, 6));
    }
}
