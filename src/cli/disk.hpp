// The command's dealings with files. A failure throws, with the path and the system's reason.
#pragma once

#include <fstream>

#include "platform/files.hpp"

namespace gpuship::cli {

using platform::Path;

// Absolute. Refuses `argument` unless it names a folder.
Path folder_argument(const std::string& argument);

std::string name_of(const Path& path);

// Throws "cannot <action> <path>" if `code` is set.
void check_io(const std::error_code& code, std::string_view action, const Path& path);

// Throws unless the folder's disk has room for that much more.
void check_room(const Path& folder, uint64_t bytes);

class OutputFile {
public:
    explicit OutputFile(Path path, bool appends = false);

    void write(std::span<const std::byte> bytes);
    // Returns once it is on the disk.
    void close();

private:
    void check() const;

    Path path_;
    std::ofstream stream_;
};

// At most the first `most_bytes`.
std::string read_text(const Path& path, uint64_t most_bytes);

void write_text(const Path& path, std::string_view text);

// These show how far they are, to a person who is watching.
std::string hash_file(const Path& path);
// The copy has the source's time.
void duplicate_file(const Path& source, const Path& target);

}  // namespace gpuship::cli
