/* Each copy of this plug-in has its own gpuship, which looks in that copy's own folder. */
#include <gpuship/gpuship.h>
#include <stdio.h>

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

/* A host scans many plug-ins, so this does not start the driver. */
EXPORT int plugin_scan(void) { return gpu_probe(GPU_PROBE_QUICK, NULL) == GPU_OK; }

EXPORT void plugin_run(void) {
    char* text = NULL;
    if (gpu_available()) {
        gpu_selftest(GPU_FORMAT_TEXT, &text);
    } else {
        gpu_report(GPU_FORMAT_TEXT, &text);
    }
    puts(text != NULL ? text : gpu_last_error_message());
    fflush(stdout);
    gpu_text_free(text);
}
