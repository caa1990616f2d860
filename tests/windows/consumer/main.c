#include <gpuship/gpuship.h>
#include <stdio.h>

int main(void) {
    printf("The probe says %s\n", gpu_status_name(gpu_probe(GPU_PROBE_FULL, NULL)));
    return gpu_version() == GPU_VERSION ? 0 : 1;
}
