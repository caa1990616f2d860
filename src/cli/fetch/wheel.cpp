#include "cli/fetch/wheel.hpp"

#include <unzip.h>

#include "cli/disk.hpp"
#include "platform/storage.hpp"

namespace gpuship::cli {
namespace {

// minizip reads through these, since its own calls know neither UTF-8 nor long paths on Windows.
struct Input {
    platform::File file;
    uint64_t position = 0;

    static Input& at(void* stream) { return *static_cast<Input*>(stream); }

    zlib_filefunc64_def functions() {
        zlib_filefunc64_def calls{};
        calls.opaque = this;
        calls.zopen64_file = [](void* self, const void* /*name*/, int /*mode*/) { return self; };
        calls.zread_file = [](void* /*self*/, void* stream, void* bytes, uLong wanted) -> uLong {
            Input& input = at(stream);
            const uint64_t count = std::min<uint64_t>(
                wanted, input.file.size() - std::min(input.position, input.file.size()));
            if (problem_of([&] {
                    input.file.read(input.position, {static_cast<std::byte*>(bytes), count});
                })) {
                return 0;
            }
            input.position += count;
            return static_cast<uLong>(count);
        };
        calls.ztell64_file = [](void* /*self*/, void* stream) -> ZPOS64_T {
            return at(stream).position;
        };
        calls.zseek64_file = [](void* /*self*/, void* stream, ZPOS64_T offset, int origin) -> long {
            Input& input = at(stream);
            input.position = offset + (origin == ZLIB_FILEFUNC_SEEK_CUR   ? input.position
                                       : origin == ZLIB_FILEFUNC_SEEK_END ? input.file.size()
                                                                          : 0);
            return 0;
        };
        calls.zclose_file = calls.zerror_file = [](void* /*self*/, void* /*stream*/) { return 0; };
        return calls;
    }
};

class Wheel {
public:
    explicit Wheel(const Path& path) : input_{platform::File(path)} {
        zlib_filefunc64_def functions = input_.functions();
        archive_.reset(unzOpen2_64("", &functions));
        check(archive_ != nullptr);
    }

    // Unpacks the first member for whose folder and name `is_wanted` is true.
    template <typename Filter>
    bool unpack(const Filter& is_wanted, const Path& target, Events& events) {
        for (int code = unzGoToFirstFile(archive_.get()); code != UNZ_END_OF_LIST_OF_FILE;
             code = unzGoToNextFile(archive_.get())) {
            unz_file_info64 info{};
            std::array<char, 1024> buffer{};
            check(code == UNZ_OK &&
                  unzGetCurrentFileInfo64(archive_.get(), &info, buffer.data(), buffer.size() - 1,
                                          nullptr, 0, nullptr, 0) == UNZ_OK);
            const std::string_view path = buffer.data();
            const size_t name = path.rfind('/') + 1;
            if (is_wanted(path.substr(0, name), path.substr(name))) {
                check_room(target.parent_path(), info.uncompressed_size);
                if (const Problem problem =
                        problem_of([&] { copy_member(info.uncompressed_size, target, events); })) {
                    platform::remove_tree(target);
                    throw_if(problem);
                }
                return true;
            }
        }
        return false;
    }

private:
    void check(bool is_fine) const {
        if (!is_fine) {
            throw Error(GPU_ERROR_LIBRARY_DAMAGED, cat(platform::to_utf8(input_.file.path()),
                                                       " is not a readable ZIP archive"))
                .with_remedy(GPU_REMEDY_CONTACT_AUTHOR);
        }
    }

    void copy_member(uint64_t size, const Path& target, Events& events) {
        check(unzOpenCurrentFile(archive_.get()) == UNZ_OK);
        OutputFile file(target);
        std::vector<std::byte> block(size_t{1} << 20U);
        for (uint64_t done = 0; done < size;) {
            const int count = unzReadCurrentFile(archive_.get(), block.data(),
                                                 static_cast<unsigned>(block.size()));
            check(count > 0);
            file.write(std::span(block).first(static_cast<size_t>(count)));
            done += static_cast<uint64_t>(count);
            events.progress("unpack", name_of(target), done, size);
        }
        check(unzCloseCurrentFile(archive_.get()) == UNZ_OK);
        file.close();
    }

    Input input_;
    std::unique_ptr<void, decltype(&unzClose)> archive_{nullptr, unzClose};
};

}  // namespace

bool unpack_library(const Path& wheel, const std::string& name, const Path& target,
                    Events& events) {
    const auto is_wanted = [&](std::string_view /*folder*/, std::string_view member) {
        return bundle::is_file_named(member, name);
    };
    return Wheel(wheel).unpack(is_wanted, target, events);
}

bool unpack_licence(const Path& wheel, const Path& target, Events& events) {
    const auto is_wanted = [](std::string_view folder, std::string_view member) {
        return folder.find(".dist-info/") != std::string::npos &&
               lowercase(member).starts_with("license");
    };
    return Wheel(wheel).unpack(is_wanted, target, events);
}

}  // namespace gpuship::cli
