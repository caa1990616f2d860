#include "cli/fetch/events.hpp"

#include "cli/commands.hpp"
#include "core/status.hpp"
#include "platform/console.hpp"

namespace gpuship::cli {
namespace {

void print_line(const Json& event) { platform::print(stdout, event.dump() + "\n"); }

}  // namespace

void Events::waiting() const {
    if (as_json_) {
        return print_line({{"event", "waiting"}});
    }
    platform::print(stdout, "Waiting for another gpuship, which is changing the same folder\n");
}

void Events::plan(int cuda, const platform::Path& folder, std::span<const bundle::Package> packages,
                  uint64_t download_bytes, uint64_t disk_bytes) const {
    std::vector<std::string> names;
    std::ranges::transform(packages, std::back_inserter(names), [](const bundle::Package& package) {
        return cat(package.name, " ", package.version.text());
    });
    const std::string place = plain_text(platform::to_utf8(folder));
    if (as_json_) {
        return print_line({{"event", "plan"},
                           {"cuda", cuda},
                           {"folder", place},
                           {"packages", names},
                           {"download_bytes", download_bytes},
                           {"disk_bytes", disk_bytes}});
    }
    platform::print(stdout, cat("NVIDIA's libraries for CUDA ", cuda, " go in ", place, ".\n",
                                names.empty() ? "" : cat("They are in ", join(names, ", "), ". "),
                                "The download is ", size_text(download_bytes), ", and needs ",
                                size_text(disk_bytes), " of disk space.\n"));
}

void Events::progress(const char* step, const std::string& name, uint64_t done, uint64_t total) {
    // A log gets a line for each tenth, and a terminal one line that is written over.
    const bool is_watched = !as_json_ && platform::is_interactive();
    const uint64_t steps = as_json_ ? 1000 : is_watched ? 100 : 10;
    const uint64_t reached = total == 0 ? steps : steps * done / total;
    if (std::string now = cat(step, name, reached); now != last_step_) {
        last_step_ = std::move(now);
    } else {
        return;
    }
    if (as_json_) {
        return print_line({{"event", "progress"},
                           {"step", step},
                           {"name", name},
                           {"done", done},
                           {"total", total}});
    }
    is_line_open_ = is_watched && done != total;
    platform::print(
        stdout, cat(is_watched ? "\r" : "", step, " ", name, ": ", 100 * reached / steps, "% of ",
                    size_text(total), is_line_open_ ? "" : "\n"));
}

void Events::end_line() {
    if (std::exchange(is_line_open_, false)) {
        platform::print(stdout, "\n");
    }
}

void Events::done(const std::string& message) {
    if (as_json_) {
        return print_line({{"event", "done"}, {"ok", true}, {"message", plain_text(message)}});
    }
    end_line();
    platform::print(stdout, plain_text(message) + "\n");
}

void Events::failed(const char* reason, const Error& error) {
    if (as_json_) {
        return print_line({{"event", "error"},
                           {"ok", false},
                           {"reason", reason},
                           {"status", status_name(error.status)},
                           {"message", error.message()}});
    }
    end_line();
    complain(no, error.message());
}

}  // namespace gpuship::cli
