#include "core/log.hpp"

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "core/immortal.hpp"

namespace gpuship {
namespace {

// Not a shared_mutex: a steady flow of messages must not keep a replacement waiting for ever.
struct Sink {
    std::mutex mutex;
    std::condition_variable changed;
    gpu_log_callback callback = nullptr;
    void* user_data = nullptr;
    int running = 0;
    int replacing = 0;
};

std::atomic<int32_t> least_grave_level{0};
thread_local bool in_callback = false;

}  // namespace

void set_log_callback(gpu_log_callback callback, void* user_data, int32_t level) {
    Sink& sink = immortal<Sink>();
    std::unique_lock lock(sink.mutex);
    ++sink.replacing;
    sink.changed.wait(lock, [&] { return sink.running == 0; });
    --sink.replacing;
    sink.callback = callback;
    sink.user_data = user_data;
    least_grave_level = callback == nullptr ? 0 : level;
    sink.changed.notify_all();
}

bool logs(int32_t level) noexcept { return level <= least_grave_level && !in_callback; }

void log_text(int32_t level, const char* message) noexcept {
    if (!logs(level)) {
        return;
    }
    Sink& sink = immortal<Sink>();
    std::unique_lock lock(sink.mutex);
    sink.changed.wait(lock, [&] { return sink.replacing == 0; });
    if (!logs(level)) {
        return;
    }
    ++sink.running;
    lock.unlock();
    in_callback = true;
    sink.callback(sink.user_data, level, message);
    in_callback = false;
    lock.lock();
    --sink.running;
    sink.changed.notify_all();
}

bool inside_log_callback() noexcept { return least_grave_level != 0 && in_callback; }

}  // namespace gpuship
