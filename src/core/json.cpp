#include "core/json.hpp"

namespace gpuship {

Json object_of(std::initializer_list<std::pair<const char*, Json>> members) {
    Json json = Json::object();
    for (const auto& [key, value] : members) {
        json[key] = value;
    }
    return json;
}

Json parse_json(std::string_view text) {
    constexpr int max_depth = 32;
    const auto keep = [](int depth, Json::parse_event_t, Json&) { return depth <= max_depth; };
    Json json = Json::parse(text, keep, false);
    return json.is_discarded() ? Json() : json;
}

}  // namespace gpuship
