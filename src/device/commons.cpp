#include "device/commons.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "core/immortal.hpp"
#include "device/machine_code.hpp"

namespace gpuship::device {

struct Commons::Stock {
    struct Handle {
        const HandleFunctions* library;
        void* native;
        bool is_lent;
    };

    // Under the lock of Stocks.
    int users = 0;

    std::atomic<bool> has_host{false};
    std::atomic<bool> stays_loaded{false};

    std::mutex modules_mutex;
    std::map<const void*, driver::Module> modules;  // null where loading has failed
    // By the hash of their text, with the most recently used last.
    std::vector<std::pair<uint64_t, std::shared_ptr<driver::Module>>> generated;
    std::mutex workbench_mutex;
    std::byte* workbench = nullptr;
    std::mutex handles_mutex;
    std::vector<Handle> handles;
    // For handles that are not lent. They outlive their borrower's streams, and cuDNN ends captures
    // when it is given CUDA's default one.
    driver::Stream resting_stream = nullptr;
};

struct Commons::Stocks {
    std::mutex mutex;
    std::map<uint64_t, Stock> by_context;
};

Commons::Commons(Device& device) : device_(device) {
    auto& stocks = immortal<Stocks>();
    const std::lock_guard lock(stocks.mutex);
    stock_ = &stocks.by_context[device.id()];
    ++stock_->users;
}

void Commons::note_host() { stock_->has_host = true; }

void Commons::keep_loaded() { stock_->stays_loaded = true; }

Commons::~Commons() {
    auto& stocks = immortal<Stocks>();
    const std::lock_guard lock(stocks.mutex);
    if (--stock_->users != 0 || stock_->stays_loaded) {
        return;
    }
    for (const auto& loaded : stock_->modules) {
        if (loaded.second != nullptr) {
            device_.release([&] { driver::unload_module(loaded.second); });
        }
    }
    stock_->modules.clear();
    for (const auto& loaded : std::exchange(stock_->generated, {})) {
        device_.release([&] { driver::unload_module(*loaded.second); });
    }
    if (std::byte* const workbench = std::exchange(stock_->workbench, nullptr)) {
        device_.release([&] { driver::deallocate(workbench); });
    }
    if (stock_->has_host && !stock_->handles.empty()) {
        return;
    }
    for (const Stock::Handle& handle : stock_->handles) {
        device_.release([&] { handle.library->destroy(handle.native); });
    }
    if (stock_->resting_stream != nullptr) {
        device_.release([&] { driver::destroy_stream(stock_->resting_stream); });
    }
    stocks.by_context.erase(device_.id());
}

driver::Module Commons::module(const void* fatbin) {
    const std::lock_guard lock(stock_->modules_mutex);
    driver::Module& loaded = stock_->modules[fatbin];
    if (loaded == nullptr) {
        give_way();
        loaded = driver::load_module(fatbin);
    }
    return loaded;
}

std::shared_ptr<const driver::Module> Commons::generated_module(const std::string& ptx,
                                                                uint64_t key) {
    // A program that makes and destroys a few shapes in turn should not load them again.
    constexpr ptrdiff_t most_unused = 32;
    auto& loaded = stock_->generated;
    const auto take_known = [&]() -> std::shared_ptr<const driver::Module> {
        const auto known = std::ranges::find(loaded, key, [](auto& entry) { return entry.first; });
        if (known == loaded.end()) {
            return nullptr;
        }
        std::rotate(known, known + 1, loaded.end());
        return loaded.back().second;
    };
    std::unique_lock lock(stock_->modules_mutex);
    if (auto known = take_known()) {
        return known;
    }
    lock.unlock();
    const std::shared_ptr<const MachineCode> code = machine_code(device_.facts(), ptx, key);
    lock.lock();
    if (auto known = take_known()) {
        return known;
    }
    const auto is_unused = [](const auto& entry) { return entry.second.use_count() == 1; };
    while (std::ranges::count_if(loaded, is_unused) >= most_unused) {
        const auto oldest = std::ranges::find_if(loaded, is_unused);
        device_.release([&] { driver::unload_module(*oldest->second); });
        loaded.erase(oldest);
    }
    // The room comes first, so that a failed allocation loses no module.
    auto module = std::make_shared<driver::Module>();
    loaded.reserve(loaded.size() + 1);
    give_way();
    *module = driver::load_module(code->data());
    return loaded.emplace_back(key, std::move(module)).second;
}

Commons::Workbench Commons::workbench() {
    std::unique_lock lock(stock_->workbench_mutex);
    if (stock_->workbench == nullptr) {
        stock_->workbench = driver::allocate(Workbench::bytes);
    }
    return {std::move(lock), stock_->workbench};
}

void* Commons::borrow(const HandleFunctions& library) {
    const std::lock_guard lock(stock_->handles_mutex);
    for (Stock::Handle& handle : stock_->handles) {
        if (handle.library == &library && !handle.is_lent) {
            handle.is_lent = true;
            return handle.native;
        }
    }
    if (stock_->resting_stream == nullptr) {
        stock_->resting_stream = driver::create_stream();
    }
    // The room comes first, so that a failed allocation loses no handle.
    stock_->handles.reserve(stock_->handles.size() + 1);
    stock_->handles.push_back({&library, library.create(), true});
    return stock_->handles.back().native;
}

void Commons::give_back(const HandleFunctions& library, void* handle) noexcept {
    const std::lock_guard lock(stock_->handles_mutex);
    device_.release([&] { library.set_stream(handle, stock_->resting_stream); });
    std::ranges::find(stock_->handles, handle, &Stock::Handle::native)->is_lent = false;
}

}  // namespace gpuship::device
