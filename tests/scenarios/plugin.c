/* A plug-in with its own copy of gpuship. It never destroys its handles. */
#include <gpuship/gpuship.h>

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

EXPORT const char* plugin_message(void) { return gpu_last_error_message(); }

EXPORT const char* plugin_report(void) {
    static char* text;
    gpu_text_free(text);
    return gpu_report(GPU_FORMAT_TEXT, &text) == GPU_OK ? text : "";
}

EXPORT gpu_status plugin_work(void) {
    static gpu_context context;
    const gpu_status status = context != NULL ? GPU_OK : gpu_context_create(NULL, &context);
    return status != GPU_OK ? status : gpu_selftest(GPU_FORMAT_TEXT, NULL);
}
