// What the programs here share. None of them knows of gpuship.
#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call) check(#call, static_cast<int>(call))

inline void check(const char* call, int code) {
    if (code != 0) {
        std::printf("%s returned %d\n", call, code);
        static_cast<void>(std::fflush(stdout));
        std::_Exit(1);
    }
}

// Prints a hash of all its bits. A result of zeros alone is a failure.
template <typename T>
void show(const char* label, const std::vector<T>& values) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(values.data());
    const size_t size = values.size() * sizeof(T);
    check(label, std::all_of(bytes, bytes + size, [](auto byte) { return byte == 0; }) ? -1 : 0);
    uint64_t hash = 0;
    for (size_t index = 0; index < size; ++index) {
        hash = (hash + bytes[index]) * 1099511628211U;
    }
    std::printf("%s: %zu bytes, %016llx\n", label, size, static_cast<unsigned long long>(hash));
}

// The same uneven numbers in every run, from 0 to `most`.
template <typename T>
std::vector<T> pattern(size_t count, double most = 1) {
    std::vector<T> values(count);
    for (size_t index = 0; index < count; ++index) {
        values[index] = static_cast<T>(most * static_cast<double>(index * index % 1009) / 1009);
    }
    return values;
}

// The memory lasts as long as the program.
template <typename T>
T* upload(const std::vector<T>& values) {
    void* memory = nullptr;
    CHECK(cudaMalloc(&memory, std::max<size_t>(values.size(), 1) * sizeof(T)));
    CHECK(cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
    return static_cast<T*>(memory);
}

template <typename T>
std::vector<T> download(const T* memory, size_t count) {
    std::vector<T> values(count);
    CHECK(cudaMemcpy(values.data(), memory, count * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
}
