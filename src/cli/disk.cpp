#include "cli/disk.hpp"

#include <cerrno>

#include "core/error.hpp"
#include "platform/console.hpp"
#include "platform/storage.hpp"

namespace gpuship::cli {
namespace {

namespace fs = std::filesystem;

// One line that is written over as it goes, and wiped at the end.
class Progress {
public:
    Progress(const char* action, const platform::File& file)
        : label_(cat("\r  ", action, " ", name_of(file.path()), ": ")), total_(file.size()) {}
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress() {
        if (percent_ != 0) {
            platform::print(stdout, cat("\r", std::string(label_.size() + 4, ' '), "\r"));
        }
    }

    void advance(uint64_t bytes) {
        done_ += bytes;
        if (is_watched_ && done_ < total_ && 100 * done_ / total_ != percent_) {
            percent_ = 100 * done_ / total_;
            platform::print(stdout, cat(label_, percent_, "%"));
        }
    }

private:
    bool is_watched_ = platform::is_interactive();
    std::string label_;
    uint64_t total_;
    uint64_t done_ = 0;
    uint64_t percent_ = 0;
};

}  // namespace

OutputFile::OutputFile(Path path, bool appends)
    : path_(std::move(path)),
      stream_(platform::openable(path_),
              appends ? std::ios::binary | std::ios::app : std::ios::binary) {
    check();
}

void OutputFile::write(std::span<const std::byte> bytes) {
    stream_.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
    check();
}

void OutputFile::close() {
    stream_.close();
    check();
    check_io(platform::flush_to_disk(path_), "write", path_);
}

void OutputFile::check() const {
    if (!stream_) {
        check_io({errno != 0 ? errno : EIO, std::generic_category()}, "write", path_);
    }
}

void check_room(const Path& folder, uint64_t bytes) {
    if (const std::optional<uint64_t> free = platform::free_space(folder); free && *free < bytes) {
        throw Error(GPU_ERROR_INTERNAL, cat("The disk of ", platform::to_utf8(folder),
                                            " is too full: ", size_text(bytes), " is needed, and ",
                                            size_text(*free), " is free"));
    }
}

Path folder_argument(const std::string& argument) {
    Path path = platform::resolve(fs::current_path(), platform::from_utf8(argument));
    if (argument.empty() || !platform::is_folder(path)) {
        refuse(argument, " is not a folder");
    }
    return path;
}

std::string name_of(const Path& path) { return platform::to_utf8(path.filename()); }

void check_io(const std::error_code& code, std::string_view action, const Path& path) {
    if (code) {
        throw Error(GPU_ERROR_INTERNAL,
                    cat("cannot ", action, " ", platform::to_utf8(path), ": ", code.message()));
    }
}

std::string read_text(const Path& path, uint64_t most_bytes) {
    const platform::File file(path);
    std::string text(std::min(file.size(), most_bytes), '\0');
    file.read(0, std::as_writable_bytes(std::span(text)));
    return text;
}

void write_text(const Path& path, std::string_view text) {
    OutputFile file(path);
    file.write(std::as_bytes(std::span(text)));
    file.close();
}

std::string hash_file(const Path& path) {
    const platform::File file(path);
    Progress progress("reading", file);
    return platform::sha256(file, [&](auto block) { progress.advance(block.size()); });
}

void duplicate_file(const Path& source, const Path& target) {
    const platform::File file(source);
    Progress progress("copying", file);
    OutputFile copy(target);
    std::vector<std::byte> buffer(size_t{1} << 20U);
    for (uint64_t offset = 0; offset < file.size(); offset += buffer.size()) {
        const std::span block(buffer.data(),
                              std::min<uint64_t>(buffer.size(), file.size() - offset));
        file.read(offset, block);
        copy.write(block);
        progress.advance(block.size());
    }
    copy.close();
    // Without it, the next run only has to read the files again.
    platform::copy_write_time(source, target);
}

}  // namespace gpuship::cli
