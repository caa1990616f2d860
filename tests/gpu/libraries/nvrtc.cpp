// It needs no card. sinf comes from NVRTC's library of built-in functions.
#include "compile.hpp"

int main() { show("PTX", compile("__global__ void k(float* x) { *x = sinf(*x); }", false)); }
