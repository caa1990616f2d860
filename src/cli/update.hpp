// Changing a bundle so that it is whole at every moment. Each generation's folder is built anew
// beside the old one, and they change places only once everything has been written.
#pragma once

#include <map>
#include <set>

#include "cli/disk.hpp"
#include "platform/storage.hpp"

namespace gpuship::cli {

struct Changes {
    std::map<std::string, Path> copies;  // by their names in the folder
    std::map<std::string, std::string> texts;
    std::set<std::string> removals;
    Path disposable;  // a folder on the same disk, whose files are moved and not copied

    [[nodiscard]] bool empty() const { return copies.empty() && texts.empty() && removals.empty(); }
};

// In the cuda folder. It outlasts a `gpuship fetch` that fails, so that the next can continue.
inline constexpr const char* downloads_folder_name = ".gpuship-downloads";

// Whether `name` is that, or of something which an update leaves in the cuda folder while it runs.
bool is_unfinished(const std::string& name);

// Makes `cuda_folder` if need be, and tells whether this user may change it.
std::error_code try_writing(const Path& cuda_folder);

class Update {
public:
    // Waits for other updates of `cuda_folder`, and clears up after one that was killed.
    explicit Update(Path cuda_folder, const std::function<void()>& before_waiting = {});
    Update(const Update&) = delete;
    Update& operator=(const Update&) = delete;
    // Undoes whatever was not committed.
    ~Update();

    // What else the folder holds stays. `before_copying` is given each copy's name and source.
    void stage_folder(
        const std::string& name, const Changes& changes,
        const std::function<void(const std::string&, const Path&)>& before_copying = {});
    void stage_file(const std::string& name, const std::string& text);

    [[nodiscard]] bool empty() const { return staged_.empty(); }
    void commit();

private:
    [[nodiscard]] Path staged(const std::string& name) const;
    [[nodiscard]] Path retired(const std::string& name) const;
    void swap_in(const std::string& name) const;
    void clear_up() const noexcept;

    Path folder_;
    platform::FolderLock lock_;
    std::vector<std::string> staged_;
};

}  // namespace gpuship::cli
