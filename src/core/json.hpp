// The library's JSON type: nlohmann's, with keys in order and a destructor that cannot fail.
#pragma once

#include <nlohmann/json.hpp>

namespace gpuship {

// Only there to make the type ours, so that what follows touches no one else's.
template <typename T, typename Enable = void>
struct JsonSerializer : nlohmann::adl_serializer<T, Enable> {};

using Json = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool, int64_t,
                                  uint64_t, double, std::allocator, JsonSerializer>;

// In place of Json's own braces, which leak what they have made if an allocation fails.
Json object_of(std::initializer_list<std::pair<const char*, Json>> members);

// Null unless `text` is JSON. Nesting is limited, since destroying it recurses.
Json parse_json(std::string_view text);

}  // namespace gpuship

// nlohmann's own allocates a stack, which ends the process if that fails.
template <>
inline void gpuship::Json::json_value::destroy(value_t type) {
    if (type == value_t::object) {
        delete object;
    } else if (type == value_t::array) {
        delete array;
    } else if (type == value_t::string) {
        delete string;
    } else if (type == value_t::binary) {
        delete binary;
    }
}
