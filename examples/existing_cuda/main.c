/* analyse [FILE]: runs the analyser on noise, and writes the noise and the result to FILE. */
#include <stdint.h>
#include <stdio.h>

#include "analyser.h"

static float samples[2 * ANALYSER_POINTS * ANALYSER_FRAMES];
static float mean[2 * ANALYSER_POINTS];

int main(int count, char** arguments) {
    int major = 0;
    int minor = 0;
    const char* failure = analyser_cufft_version(&major, &minor);
    if (failure == NULL) {
        printf("cuFFT %d.%d\n", major, minor);
    } else {
        printf("No cuFFT: %s\n", failure);
    }

    uint32_t state = 1;
    for (size_t index = 0; index < sizeof samples / sizeof *samples; ++index) {
        state = state * 1664525U + 1013904223U;
        samples[index] = (float)(state >> 8U) / (1 << 23) - 1;
    }
    failure = analyser_run(samples, mean);
    if (failure != NULL) {
        printf("The GPU is off: %s\n", failure);
        return 1;
    }
    printf("The middle of the mean frame is %g%+gi\n", mean[ANALYSER_POINTS],
           mean[ANALYSER_POINTS + 1]);
    if (count > 1) {
        FILE* file = fopen(arguments[1], "wb");
        if (file == NULL || fwrite(samples, sizeof samples, 1, file) != 1 ||
            fwrite(mean, sizeof mean, 1, file) != 1 || fclose(file) != 0) {
            perror(arguments[1]);
            return 2;
        }
    }
    return 0;
}
