#include "platform/modules.hpp"

#include <boost/dll/shared_library.hpp>
#include <deque>
#include <mutex>

#include "core/immortal.hpp"
#include "platform/native.hpp"

namespace gpuship::platform {
namespace {

struct Kept {
    std::mutex mutex;
    std::deque<boost::dll::shared_library> libraries;
};

LoadResult load(const Path& path, LoadAttempt::Source source) {
    Kept& kept = immortal<Kept>();
    const std::lock_guard lock(kept.mutex);
    // The slot comes first: a failed allocation must not unload a library that has started.
    boost::dll::shared_library& library = kept.libraries.emplace_back();
    const LoadAttempt attempt(source);
    // Without search_system_folders, Boost.DLL puts the working directory before any path that it
    // does not take for absolute. The flag itself adds no search.
    const auto mode = static_cast<boost::dll::load_mode::type>(attempt.flags()) |
                      boost::dll::load_mode::search_system_folders;
    std::error_code code;
    library.load(path, code, mode);
    if (!library.is_loaded()) {
        LoadFailure failure = LoadAttempt::failure(code);
        kept.libraries.pop_back();
        return failure;
    }
    return Module(library);
}

}  // namespace

void* Module::symbol(const char* name) const {
    return library_->has(name) ? &library_->get<char>(name) : nullptr;
}

// Boost.DLL's own location() cuts a long Windows path short.
Path Module::location() const { return module_file(library_->native()); }

LoadResult load_module(const Path& path) {
    return load(LoadAttempt::loadable(path), LoadAttempt::Source::Application);
}

LoadResult load_system_module(const std::string& name) {
    return load(from_utf8(name), LoadAttempt::Source::System);
}

}  // namespace gpuship::platform
