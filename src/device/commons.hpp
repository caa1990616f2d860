// What the gpuship contexts on one CUDA context share: its modules, the memory in which their
// kernels are tried, and the libraries' handles.
//
// Destroying a handle of cuBLAS or cuDNN synchronises the whole CUDA context, which ends any
// thread's capture of a graph. So handles are lent. They are destroyed with the last gpuship
// context, and only if the host is not known to use the CUDA context; otherwise they wait for the
// next one.
#pragma once

#include "device/device.hpp"

namespace gpuship::device {

// One gpuship context's part in them.
class Commons {
public:
    struct HandleFunctions {
        void* (*create)();
        void (*destroy)(void* handle);
        void (*set_stream)(void* handle, driver::Stream stream);
    };

    explicit Commons(Device& device);
    Commons(const Commons&) = delete;
    Commons& operator=(const Commons&) = delete;
    ~Commons();

    // The host uses the CUDA context too.
    void note_host();
    // Everything is to outlast the last gpuship context.
    void keep_loaded();

    // Device memory that one thread has at a time. Freeing it would wait for the whole card, so
    // it stays as long as the modules, and like them counts towards no context's limit.
    struct Workbench {
        static constexpr size_t bytes = size_t{512} << 10U;

        std::unique_lock<std::mutex> lock;
        std::byte* memory;
    };

    // These four need the CUDA context current.
    driver::Module module(const void* fatbin);
    // `key` is the hash of the text. The module stays while a copy of the pointer is kept, and for
    // a while after.
    std::shared_ptr<const driver::Module> generated_module(const std::string& ptx, uint64_t key);
    Workbench workbench();
    // A handle that nobody else has, until it is given back.
    void* borrow(const HandleFunctions& library);
    void give_back(const HandleFunctions& library, void* handle) noexcept;

private:
    struct Stock;
    struct Stocks;

    Device& device_;
    Stock* stock_;
};

}  // namespace gpuship::device
