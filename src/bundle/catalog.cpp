#include "bundle/catalog.hpp"

#include "core/error.hpp"

namespace gpuship::bundle {
namespace {

template <typename Key, typename Projection>
const Feature* feature_where(const Key& key, Projection projection) {
    const auto found = std::ranges::find(feature_records, key, projection);
    return found == feature_records.end() ? nullptr : &*found;
}

template <typename Record>
bool holds_for(const Record& record, const std::optional<Version>& version) {
    return version && (*record.from == '\0' || version >= Version::parse(record.from)) &&
           (*record.before == '\0' || version < Version::parse(record.before));
}

std::string in_words(std::vector<std::string> words, const char* conjunction) {
    const std::string last = words.back();
    words.pop_back();
    return words.empty() ? last : cat(join(words, ", "), " ", conjunction, " ", last);
}

}  // namespace

const LibraryRecord& record_of(Library library) {
    return *std::ranges::find(library_records, library, &LibraryRecord::id);
}

std::optional<Library> find_library(std::string_view name) {
    const auto found =
        std::ranges::find(library_records, lowercase(name),
                          [](const LibraryRecord& record) { return lowercase(record.name); });
    return found == library_records.end() ? std::nullopt : std::optional(found->id);
}

std::optional<Library> find_library(int32_t number) noexcept {
    const auto found = std::ranges::find(library_records, Library{number}, &LibraryRecord::id);
    return found == library_records.end() ? std::nullopt : std::optional(found->id);
}

const Release* find_release(Library library, int cuda) noexcept {
    const std::span releases = record_of(library).releases;
    const auto found = std::ranges::find(releases, cuda, &Release::cuda);
    return found == releases.end() ? nullptr : &*found;
}

int generation_of(Library library, int cuda, const Version& version) {
    const Release& named = *find_release(library, cuda);
    if (*named.from == '\0' || version[0] != named.major) {
        return cuda + version[0] - named.major;
    }
    int generation = generations.back().cuda - 1;
    for (const Release& release : record_of(library).releases) {
        if (version >= Version::parse(release.from)) {
            generation = std::max(generation, release.cuda);
        }
    }
    return generation;
}

bool Feature::ships(Library other) const {
    return std::ranges::count(record_of(library).closure, other) != 0;
}

const Feature* find_feature(uint32_t bit) { return feature_where(bit, &Feature::bit); }

const Feature* find_feature(std::string_view name) { return feature_where(name, &Feature::name); }

uint32_t all_feature_bits() {
    uint32_t bits = 0;
    for (const Feature& feature : feature_records) {
        bits |= feature.bit;
    }
    return bits;
}

uint32_t feature_bits(std::span<const std::string> names) {
    uint32_t bits = 0;
    for (const std::string& name : names) {
        const Feature* feature = find_feature(lowercase(name));
        if (feature == nullptr) {
            refuse("\"", name, "\" is not a feature; they are ", feature_names());
        }
        bits |= feature->bit;
    }
    return bits;
}

const Feature& feature_of(Library library) {
    return *feature_where(family_of(library), &Feature::library);
}

std::string Part::file_name(Os os, int cuda) const {
    const Release* release = find_release(library, cuda);
    return release == nullptr || *linux_name_start != '\0'
               ? ""
               : replace_all(os == Os::Windows ? release->windows_name : release->linux_name, "*",
                             stem);
}

const Part& entry_of(Library library) {
    return *std::ranges::find_if(part_records, [&](const Part& part) {
        return part.library == library && part.role == Role::Entry;
    });
}

bool has_called_parts(Library library) {
    return std::ranges::any_of(part_records, [&](const Part& part) {
        return part.library == library && part.role == Role::Called;
    });
}

const Part* find_part(std::string_view stem) {
    const auto found = std::ranges::find(part_records, stem, &Part::stem);
    return found != part_records.end() && has_called_parts(found->library) ? &*found : nullptr;
}

std::string feature_names() {
    std::vector<std::string> names;
    std::ranges::transform(feature_records, std::back_inserter(names), &Feature::name);
    return in_words(names, "and");
}

std::string library_names() {
    std::vector<LibraryRecord> records(library_records.begin(), library_records.end());
    std::ranges::sort(records, {}, &LibraryRecord::id);
    std::vector<std::string> names;
    std::ranges::transform(records, std::back_inserter(names), lowercase, &LibraryRecord::name);
    return in_words(names, "and");
}

std::string generation_names() {
    std::vector<std::string> names;
    for (const Generation& generation : generations) {
        names.insert(names.begin(), cat(generation.cuda));
    }
    return in_words(names, "or");
}

bool is_file_named(std::string_view file_name, std::string_view name) {
    return name.ends_with(".dll")
               ? lowercase(file_name) == lowercase(name)
               : !name.empty() && (file_name == name || file_name.starts_with(cat(name, ".")));
}

bool is_toolkit_library(std::string_view file_name) {
    const std::string name = lowercase(file_name.substr(file_name.starts_with("lib") ? 3 : 0));
    const auto starts = [&](const char* stem) { return name.starts_with(lowercase(stem)); };
    return std::ranges::any_of(part_records, starts, &Part::stem) ||
           std::ranges::any_of(nvidia_runtime, starts);
}

const char* least_driver(const Generation& generation, Os os) {
    return os == Os::Windows ? generation.windows_driver : generation.linux_driver;
}

CardRange card_range(Library library, int cuda, const std::optional<Version>& version) {
    CardRange range{find_generation(cuda)->least_capability, 0};
    for (const CardLimit& limit : record_of(library).card_limits) {
        if (holds_for(limit, version)) {
            range.least = std::max(range.least, limit.least_capability);
            range.newest_family =
                limit.newest_family != 0 ? limit.newest_family : range.newest_family;
        }
    }
    return range;
}

std::optional<KnownFault> known_fault(Library library, const std::optional<Version>& version) {
    for (const KnownFault& fault : record_of(library).known_faults) {
        if (holds_for(fault, version)) {
            return fault;
        }
    }
    return std::nullopt;
}

}  // namespace gpuship::bundle
