/* A program for the MSVC ABI, with no C runtime, since Microsoft's cannot be had on Linux. Its
 * structs are laid out by Microsoft's rules and filled in by the DLL. */
#include <gpuship/gpuship.h>

__declspec(dllimport) void* GetStdHandle(int which);
__declspec(dllimport) int WriteFile(void* file, const void* data, unsigned size, unsigned* written,
                                    void* overlapped);
__declspec(dllimport) __declspec(noreturn) void ExitProcess(unsigned code);

static void print_line(const char* text) {
    enum { standard_output = -11 };
    unsigned size = 0;
    while (text[size] != 0) {
        ++size;
    }
    WriteFile(GetStdHandle(standard_output), text, size, &size, NULL);
    WriteFile(GetStdHandle(standard_output), "\n", 1, &size, NULL);
}

static void on_log(void* prefix, int32_t level, const char* message) {
    (void)message;
    if (level == GPU_LOG_ERROR) {
        print_line(prefix);
    }
}

void start(void) {
    static gpu_error_info error = {.struct_size = sizeof error};
    static char logged[] = "the callback ran";
    if (gpu_version() != GPU_VERSION ||
        gpu_set_log_callback(on_log, logged, GPU_LOG_ERROR) != GPU_OK || gpu_available() != 0 ||
        gpu_last_error(&error) != GPU_OK) {
        ExitProcess(1);
    }
    print_line(gpu_status_name(error.status));
    print_line(error.vendor_call);
    print_line(error.message);
    ExitProcess(0);
}
