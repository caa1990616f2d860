// `gpuship bundle`: copies the files that the chosen features need, and writes their manifests.
#include <fstream>
#include <map>

#include "cli/commands.hpp"
#include "cli/sources.hpp"
#include "platform/console.hpp"

namespace gpuship::cli {
namespace {

namespace fs = std::filesystem;
using bundle::Manifest;
using platform::Path;
using platform::to_utf8;

// Files are written under another name and then renamed, so none is ever seen half written.
template <typename Write>
void replace_file(const Path& target, const Write& write) {
    Path partial = target;
    partial += ".partial";
    std::error_code code;
    fs::remove(partial, code);
    write(partial, code);
    if (!code) {
        fs::rename(partial, target, code);
    }
    if (code) {
        const std::string reason = code.message();
        fs::remove(partial, code);
        throw Error(GPU_ERROR_INTERNAL, cat("cannot write ", to_utf8(target), ": ", reason));
    }
}

class Bundler {
public:
    explicit Bundler(Path root) : root_(std::move(root)) {}

    void add(const SourceSet& source) {
        const bundle::LibrarySet& set = source.set;
        const Path folder = root_ / "cuda" / cat(set.cuda);
        std::error_code code;
        if (fs::create_directories(folder, code); code) {
            throw Error(GPU_ERROR_INTERNAL,
                        cat("cannot make ", to_utf8(folder), ": ", code.message()));
        }
        Manifest manifest{set.feature->name, source.os, set.cuda, set.version, {}};
        for (const bundle::SetFile& file : set.files) {
            manifest.files.push_back({file.name, file.size, copy(file, folder / file.name)});
        }
        replace_file(folder / bundle::manifest_name(*set.feature), [&](const Path& path,
                                                                       std::error_code& failure) {
            std::ofstream stream(path, std::ios::binary);
            stream << bundle::manifest_text(manifest);
            stream.close();
            failure = stream ? std::error_code() : std::make_error_code(std::errc::io_error);
        });
        const bundle::CardRange cards =
            bundle::card_range(set.feature->library, set.cuda, set.version);
        summary_ +=
            cat(set.feature->name, ": ", library_name(set.feature->library),
                set.version ? " " + set.version->text() : "", " for CUDA ", set.cuda,
                " needs driver ", bundle::least_driver(*find_generation(set.cuda), source.os),
                " and compute capability ", capability_text(cards.least), " or newer\n");
    }

    [[nodiscard]] std::string summary() const {
        return cat(summary_, size_text(total_bytes_), " in ", to_utf8(root_ / "cuda"), "\n");
    }

private:
    // Returns the file's SHA-256. Features share files, so one may have been copied already.
    std::string copy(const bundle::SetFile& file, const Path& target) {
        std::string& hash = hashes_[target];
        if (!hash.empty()) {
            return hash;
        }
        hash = platform::sha256(platform::File(file.path));
        total_bytes_ += file.size;
        const bool is_current = platform::is_file(target) &&
                                platform::File(target).size() == file.size &&
                                platform::sha256(platform::File(target)) == hash;
        platform::print(
            stdout, cat(is_current ? "Keeping " : "Copying ", file.name, " (", size_text(file.size),
                        ") from ", to_utf8(file.path.parent_path()), "\n"));
        if (!is_current) {
            replace_file(target, [&](const Path& path, std::error_code& code) {
                fs::copy_file(file.path, path, code);
            });
        }
        return hash;
    }

    Path root_;
    std::map<Path, std::string> hashes_;
    uint64_t total_bytes_ = 0;
    std::string summary_;
};

}  // namespace

ExitCode make_bundle(const BundleOptions& options) {
    std::vector<const bundle::Feature*> features;
    for (const std::string& name : options.features) {
        const bundle::Feature* feature = bundle::find_feature(lowercase(name));
        if (feature == nullptr) {
            return complain(wrong_usage,
                            cat("\"", name, "\" is not a feature; they are fft, gemm and conv"));
        }
        if (std::ranges::count(features, feature) == 0) {
            features.push_back(feature);
        }
    }
    std::vector<Path> roots;
    for (const std::string& source : options.sources) {
        roots.push_back(platform::from_utf8(source));
        if (!platform::is_folder(roots.back())) {
            return complain(wrong_usage, source + " is not a folder");
        }
    }
    Bundler bundler(platform::from_utf8(options.target));
    for (const SourceSet& source : find_source_sets(roots, features)) {
        bundler.add(source);
    }
    platform::print(stdout, bundler.summary());
    return yes;
}

}  // namespace gpuship::cli
