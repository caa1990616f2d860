#include "bundle/on_demand.hpp"

#include "platform/user.hpp"

namespace gpuship::bundle {

std::vector<Package> pinned_packages(Os os, Processor processor) {
    std::vector<Package> packages;
    for (const Pin& pin : os == Os::Windows             ? windows_pins
                          : processor == Processor::X64 ? linux_pins
                                                        : linux_arm64_pins) {
        packages.push_back(
            {pin.name, Version::parse(pin.version).value(), pin.size, pin.unpacked, pin.sha256});
    }
    return packages;
}

const Package* package_of(std::span<const Package> packages, Library library, int cuda) {
    const Release* release = find_release(library, cuda);
    const auto found = std::ranges::find_if(packages, [&](const Package& package) {
        return release != nullptr && package.name == release->wheel;
    });
    return found == packages.end() ? nullptr : &*found;
}

std::vector<Package> packages_for(std::span<const Package> packages, const Feature& feature,
                                  int cuda) {
    std::vector<Package> needed;
    for (const Library library : record_of(feature.library).closure) {
        const Package* package = package_of(packages, library, cuda);
        if (package == nullptr) {
            return {};
        }
        if (std::ranges::count(needed, *package) == 0) {
            needed.push_back(*package);
        }
    }
    return needed;
}

Error not_fetched(const Feature& feature, std::span<const Package> packages, const Path& root) {
    uint64_t bytes = 0;
    for (const Package& package : packages) {
        bytes += package.size;
    }
    return Error(GPU_ERROR_NOT_SHIPPED,
                 cat("The feature \"", feature.name, "\" is not installed yet. Its ",
                     library_name(feature.library),
                     " can be fetched, which is a download of up to ", size_text(bytes)))
        .with_remedy(GPU_REMEDY_FETCH,
                     cat("Run \"gpuship fetch\" in ", platform::to_utf8(platform::real_path(root))))
        .with_bytes(bytes, 0);
}

Error with_generation(Error error, int cuda) {
    error.advice =
        replace_all(error.advice, "gpuship fetch\"", cat("gpuship fetch --cuda ", cuda, "\""));
    return error;
}

Path users_folder(const Path& root) {
    const Path data = platform::users_data_folder();
    if (data.empty()) {
        return {};
    }
    const Path real = platform::real_path(root);
    const std::string name = platform::to_utf8(real.filename()).substr(0, 40);
    return data / "gpuship" /
           cat(is_plain_name(name) ? name : "application", "-",
               stable_hash(platform::to_utf8(real)));
}

void check_index_url(const char* option, const std::string& url) {
    const std::string lower = lowercase(url);
    const bool is_plain =
        std::ranges::all_of(url, [](char letter) { return letter > ' ' && letter < 127; });
    if (!(lower.starts_with("http://") || lower.starts_with("https://")) || !is_plain ||
        url.size() > 2000 || url.find_first_of("@?#") != std::string::npos) {
        refuse(option,
               " takes an address such as https://example.com/simple, with no password, query or "
               "space");
    }
}

std::optional<Package> read_package(const std::string& name, const Json& entry) {
    constexpr uint64_t largest = uint64_t{1} << 40U;
    const auto text = [&](const char* key) {
        return entry.contains(key) && entry[key].is_string() ? entry[key].get<std::string>() : "";
    };
    const auto bytes = [&](const char* key) {
        return entry.contains(key) && entry[key].is_number_unsigned() ? entry[key].get<uint64_t>()
                                                                      : 0;
    };
    const std::optional<Version> version = Version::parse(text("version"));
    const Package package{name, version.value_or(Version()), bytes("size"), bytes("unpacked"),
                          lowercase(text("sha256"))};
    return version && is_plain_name(name) && is_sha256(package.sha256) && package.size != 0 &&
                   std::max(package.size, package.unpacked) < largest
               ? std::optional(package)
               : std::nullopt;
}

OnDemand read_on_demand(const Document& document, const Json& json) {
    OnDemand result;
    for (const std::string& name : document.texts(json, "features")) {
        // A later gpuship may know more.
        if (const Feature* feature = find_feature(name)) {
            result.features.push_back(feature);
        }
    }
    for (const Json& entry : document.list(json, "packages")) {
        const std::optional<Package> package = read_package(document.text(entry, "name"), entry);
        if (!package) {
            document.fail("a package lacks its name, its version, its size or its SHA-256");
        }
        result.packages.push_back(*package);
    }
    result.index = json.contains("index") ? document.text(json, "index") : "";
    return result;
}

void write_on_demand(const OnDemand& on_demand, Json& json) {
    for (const Feature* feature : on_demand.features) {
        json["features"].push_back(feature->name);
    }
    if (!on_demand.index.empty()) {
        json["index"] = on_demand.index;
    }
    for (const Package& package : on_demand.packages) {
        json["packages"].push_back({{"name", package.name},
                                    {"version", package.version.text()},
                                    {"size", package.size},
                                    {"unpacked", package.unpacked},
                                    {"sha256", package.sha256}});
    }
}

}  // namespace gpuship::bundle
