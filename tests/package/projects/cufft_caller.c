#include <cufft.h>
#include <gpuship/gpuship.h>
#include <stdio.h>

int main(void) {
    char* report = NULL;
    int major = 0;
    const cufftResult code = cufftGetProperty(MAJOR_VERSION, &major);
    if (code != CUFFT_SUCCESS) {
        printf("cuFFT returned %d. %s\n", code, gpu_last_error_message());
        return 1;
    }
    gpu_report(GPU_FORMAT_TEXT, &report);
    printf("cuFFT %d\n%s", major, report);
    return 0;
}
