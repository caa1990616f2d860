/* NVIDIA's own libraries, for a program that calls them itself. */
#ifndef GPU_LIBRARY_H
#define GPU_LIBRARY_H

#include "types.h"

#endif
