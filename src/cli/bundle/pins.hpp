// What `gpuship bundle --on-demand` records in place of copying files.
#pragma once

#include "bundle/on_demand.hpp"
#include "cli/bundle/sources.hpp"

namespace gpuship::cli {

// The packages of the request's features, for each of its generations. They are pinned by
// `pins_file`, or by the catalog if that is empty.
bundle::OnDemand pin_packages(const Request& request, const std::string& pins_file,
                              std::vector<std::string>& warnings);

}  // namespace gpuship::cli
