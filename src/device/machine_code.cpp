#include "device/machine_code.hpp"

#include <algorithm>
#include <list>
#include <mutex>

#include "core/immortal.hpp"
#include "core/numbers.hpp"

namespace gpuship::device {
namespace {

struct Compiled {
    int capability = 0;
    uint64_t key = 0;
    int64_t bytes = 0;  // under the lock of the list
    std::mutex mutex;
    MachineCode code;
};

struct CompiledList {
    std::mutex mutex;
    std::list<std::shared_ptr<Compiled>> entries;  // the most recently used first
};

// About a thousand kernels. Older ones are still in the driver's cache on disk.
constexpr int64_t most_compiled_bytes = 32 * mebibyte;

}  // namespace

std::shared_ptr<const MachineCode> machine_code(const driver::DeviceFacts& card,
                                                const std::string& ptx, uint64_t key) {
    auto& all = immortal<CompiledList>();
    std::unique_lock listing(all.mutex);
    const auto known = std::ranges::find_if(all.entries, [&](const auto& entry) {
        return entry->key == key && entry->capability == card.capability;
    });
    if (known != all.entries.end()) {
        all.entries.splice(all.entries.begin(), all.entries, known);
    } else {
        all.entries.push_front(std::make_shared<Compiled>());
        all.entries.front()->capability = card.capability;
        all.entries.front()->key = key;
    }
    const std::shared_ptr<Compiled> entry = all.entries.front();
    listing.unlock();

    const std::lock_guard compiling(entry->mutex);
    if (entry->code.empty()) {
        entry->code = driver::compile(ptx);
        listing.lock();
        entry->bytes = std::ssize(entry->code);
        int64_t bytes = 0;
        all.entries.remove_if([&](const auto& other) {
            return (bytes += other->bytes + kibibyte) > most_compiled_bytes;
        });
    }
    return {entry, &entry->code};
}

}  // namespace gpuship::device
