/* What the shim, its caller and NVIDIA's headers use of the C library. */
#pragma once

#include <stddef.h>

int printf(const char* format, ...);
int atexit(void (*function)(void));
void exit(int code);
size_t strlen(const char* text);
void* memcpy(void* target, const void* source, size_t size);
double fabs(double value);
double sqrt(double value);
float fabsf(float value);
float sqrtf(float value);
