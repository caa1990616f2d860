/* A small signal analyser. It starts on any machine, and says why if it cannot work there. */
#ifndef ANALYSER_H
#define ANALYSER_H

#ifdef __cplusplus
extern "C" {
#endif

enum { ANALYSER_POINTS = 1024, ANALYSER_FRAMES = 16 };

/* Each returns NULL, or else what went wrong. */

const char* analyser_cufft_version(int* major, int* minor);

/* Windows each frame of complex `samples`, averages their spectra, and writes the frame which has
 * that spectrum to `mean`. A complex number is two floats. */
const char* analyser_run(const float* samples, float* mean);

#ifdef __cplusplus
}
#endif

#endif
