#include <gpuship/gpuship.h>
#include <stdio.h>

int main(void) {
    if (!gpu_available()) {
        printf("The GPU is off: %s\n", gpu_last_error_message());
        return 0;
    }
    float signal[8] = {1, 0, -1, 0, 1, 0, -1, 0};
    float bins[10];
    gpu_fft_desc desc = {.struct_size = sizeof desc, .kind = GPU_FFT_R2C, .lengths = {8}};
    gpu_context gpu = NULL;
    gpu_fft_plan fft = NULL;
    if (gpu_context_create(NULL, &gpu) || gpu_fft_create(gpu, &desc, &fft) ||
        gpu_fft_execute(fft, GPU_FFT_FORWARD, 1, signal, sizeof signal, bins, sizeof bins)) {
        puts(gpu_last_error_message());
    } else {
        printf("Bin 2 is %g\n", bins[4]);
    }
    gpu_fft_destroy(fft);
    gpu_context_destroy(gpu);
}
