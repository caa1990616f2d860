/* gpuship's cuFFT as a program compiles it, except that job.cpp sees each plan being made. */
#include <gpuship/gpuship.h>

gpu_status create_fft_for_cufft(gpu_context context, const gpu_fft_desc* desc, gpu_fft_plan* plan);

#define gpu_fft_create create_fft_for_cufft
#include "../../../src/frontends/cufft/cufft.c" /* NOLINT(bugprone-suspicious-include) */
