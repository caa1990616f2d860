#include "cli/update.hpp"

#include <chrono>
#include <thread>

#include "core/error.hpp"
#include "platform/process.hpp"

namespace gpuship::cli {
namespace {

constexpr std::string_view staged_prefix = ".gpuship-new-";
constexpr std::string_view retired_prefix = ".gpuship-old-";

const Path& made(const Path& folder) {
    check_io(platform::make_folders(folder), "make", folder);
    return folder;
}

// A second name for the same file takes no time and no room.
void carry_over(const Path& source, const Path& target) {
    if (!platform::is_file(source) || platform::is_link(source)) {
        check_io(platform::copy_entry(source, target), "copy", source);
    } else if (platform::make_hard_link(source, target)) {
        duplicate_file(source, target);
    }
}

// Windows renames no folder while a file in it is open, and virus scanners open new DLLs.
std::error_code rename_when_free(const Path& from, const Path& to) {
    using namespace std::chrono_literals;
    const auto deadline = std::chrono::steady_clock::now() + 30s;
    for (;; std::this_thread::sleep_for(100ms)) {
        const std::error_code code = platform::move_entry(from, to);
        if (code != std::errc::permission_denied || platform::host_os() != platform::Os::Windows ||
            !platform::is_folder(from) || std::chrono::steady_clock::now() > deadline) {
            return code;
        }
    }
}

}  // namespace

bool is_unfinished(const std::string& name) {
    return name.starts_with(staged_prefix) || name.starts_with(retired_prefix) ||
           name == downloads_folder_name;
}

std::error_code try_writing(const Path& cuda_folder) {
    const Path trial = cuda_folder / cat(staged_prefix, platform::process_id());
    std::error_code code = platform::make_folders(cuda_folder);
    code = code ? code : platform::make_folders(trial);
    platform::remove_if_empty(trial);
    return code;
}

Update::Update(Path cuda_folder, const std::function<void()>& before_waiting)
    : folder_(std::move(cuda_folder)), lock_(made(folder_), before_waiting) {
    clear_up();
}

Update::~Update() { clear_up(); }

Path Update::staged(const std::string& name) const { return folder_ / cat(staged_prefix, name); }

Path Update::retired(const std::string& name) const { return folder_ / cat(retired_prefix, name); }

void Update::clear_up() const noexcept {
    for (const Path& entry : platform::list_folder(folder_)) {
        const std::string name = name_of(entry);
        if (!is_unfinished(name) || name == downloads_folder_name) {
            continue;
        }
        const Path place = folder_ / name.substr(retired_prefix.size());
        if (name.starts_with(retired_prefix) && !platform::is_folder(place)) {
            platform::move_entry(entry, place);
        } else {
            platform::remove_tree(entry);
        }
    }
}

void Update::stage_folder(
    const std::string& name, const Changes& changes,
    const std::function<void(const std::string&, const Path&)>& before_copying) {
    const Path folder = staged(name);
    made(folder);
    staged_.push_back(name);
    std::set<std::string> replaced;
    for (const std::string& removal : changes.removals) {
        replaced.insert(lowercase(removal));
    }
    for (const auto& [file, source] : changes.copies) {
        if (before_copying) {
            before_copying(file, source);
        }
        if (source.parent_path() != changes.disposable ||
            platform::move_entry(source, folder / file)) {
            duplicate_file(source, folder / file);
        }
        replaced.insert(lowercase(file));
    }
    for (const auto& [file, text] : changes.texts) {
        write_text(folder / file, text);
        replaced.insert(lowercase(file));
    }
    for (const Path& entry : platform::list_folder(folder_ / name)) {
        if (!replaced.contains(lowercase(name_of(entry)))) {
            carry_over(entry, folder / entry.filename());
        }
    }
}

void Update::stage_file(const std::string& name, const std::string& text) {
    staged_.push_back(name);
    write_text(staged(name), text);
}

void Update::swap_in(const std::string& name) const {
    const Path place = folder_ / name;
    if (platform::is_folder(place)) {
        if (platform::exchange_folders(staged(name), place)) {
            return;
        }
        // If nothing takes its place, clear_up() brings it back.
        check_io(platform::move_entry(place, retired(name)),
                 "replace, while a program is using it,", place);
    }
    check_io(rename_when_free(staged(name), place), "replace", place);
}

void Update::commit() {
    for (const std::string& name : staged_) {
        swap_in(name);
    }
    clear_up();
    for (const std::string& name : staged_) {
        platform::remove_if_empty(folder_ / name);
    }
}

}  // namespace gpuship::cli
