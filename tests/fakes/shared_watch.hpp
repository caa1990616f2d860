// Notices what a card would get wrong only now and then, or silently: a slot of shared memory that
// is out of bounds or was never written, or that two threads use with no barrier between them.
#pragma once

#include <cstddef>
#include <vector>

namespace fakes {

class SharedWatch {
public:
    explicit SharedWatch(size_t slots) : uses_(slots) {}

    void sync() { ++epoch_; }
    void next_block() { block_epoch_ = ++epoch_; }

    // Returns what is wrong with this use, or null.
    const char* use(size_t slot, int thread, bool writes) {
        if (slot >= uses_.size()) {
            return "a shared access is out of bounds";
        }
        Use& use = uses_[slot];
        const bool was_read = use.read == epoch_ && use.reader != thread;
        if ((use.written == epoch_ && use.writer != thread) || (writes && was_read)) {
            return "two threads use a shared word with no barrier between them";
        }
        if (writes) {
            use.written = epoch_;
            use.writer = thread;
            return nullptr;
        }
        use.read = epoch_;
        use.reader = was_read ? several : thread;
        return use.written < block_epoch_ ? "a shared word is read before it is written" : nullptr;
    }

private:
    static constexpr int several = -1;

    struct Use {
        int written = 0;
        int read = 0;
        int writer = 0;
        int reader = 0;
    };

    std::vector<Use> uses_;
    int epoch_ = 0;
    int block_epoch_ = 0;
};

}  // namespace fakes
