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

    [[nodiscard]] bool empty() const { return copies.empty() && texts.empty() && removals.empty(); }
};

// Whether `name` is that of something which an update leaves in the cuda folder while it runs.
bool is_unfinished(const std::string& name);

class Update {
public:
    // Waits for other updates of `cuda_folder`, and clears up after one that was killed.
    explicit Update(Path cuda_folder);
    Update(const Update&) = delete;
    Update& operator=(const Update&) = delete;
    // Undoes whatever was not committed.
    ~Update();

    // What else the folder holds stays.
    void stage_folder(const std::string& name, const Changes& changes);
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
