// What one generation's folder must hold, and how that differs from what it holds now.
#pragma once

#include "cli/bundle/sources.hpp"
#include "cli/update.hpp"

namespace gpuship::cli {

class Contents {
public:
    explicit Contents(Path folder);

    // `licence` serves libraries whose own is not found; it may be empty.
    void add(const SourceSet& source, const Path& licence);

    // Takes the feature out, with the files that no other needs.
    void drop(const std::string& feature) { dropped_.insert(feature); }

    // Other features in the folder stay. Throws if one of them would lose a file that it needs.
    [[nodiscard]] Changes changes() const;

    [[nodiscard]] const std::vector<bundle::Manifest>& manifests() const { return manifests_; }
    [[nodiscard]] const std::vector<bundle::Manifest>& old_manifests() const { return old_; }
    // The names of the libraries whose licence was not found.
    [[nodiscard]] const std::set<std::string>& unlicensed() const { return unlicensed_; }

private:
    using File = bundle::Manifest::File;

    const File& take(const Path& source, const std::string& name);
    [[nodiscard]] const File* listed(const std::string& name) const;
    void check_untouched(const bundle::Manifest& kept) const;

    Path folder_;
    std::vector<bundle::Manifest> old_;
    std::vector<bundle::Manifest> manifests_;
    std::map<std::string, File> files_;
    std::map<std::string, Path> copies_;
    std::set<std::string> unlicensed_;
    std::set<std::string> dropped_;
};

}  // namespace gpuship::cli
