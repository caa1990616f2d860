// `gpuship fetch`: downloads NVIDIA's libraries on the user's machine, or removes what it
// downloaded.
#include "cli/commands.hpp"
#include "cli/fetch/delivery.hpp"
#include "platform/console.hpp"
#include "platform/http.hpp"
#include "platform/modules.hpp"
#include "platform/user.hpp"

namespace gpuship::cli {
namespace {

constexpr const char* usual_index = "https://pypi.org/simple";

// The application's cuda folder if this user may write there, and else the user's own.
Path writable_folder(const Path& root) {
    check_io(platform::make_folders(root), "make", root);
    Path own = root / "cuda";
    const std::error_code code = try_writing(own);
    const Path users = bundle::users_folder(root);
    if (users.empty() ||
        (code != std::errc::permission_denied && code != std::errc::read_only_file_system &&
         code != std::errc::operation_not_permitted)) {
        check_io(code, "write in", own);
        return own;
    }
    check_io(platform::make_folders(users), "make", users);
    if (!platform::is_own_folder(users)) {
        throw Error(GPU_ERROR_INTERNAL,
                    cat(platform::to_utf8(users),
                        " belongs to another account, so the program would not use it"));
    }
    return users / "cuda";
}

// Its start, without the line's end. Nothing if the input has ended.
std::optional<std::string> read_line() {
    std::array<char, 256> line{};
    if (std::fgets(line.data(), line.size(), stdin) == nullptr) {
        return std::nullopt;
    }
    const std::string text = line.data();
    return text.substr(0, text.find_first_of("\r\n"));
}

bool is_confirmed() {
    platform::print(stdout, "Download them now? [Y/n] ");
    const std::optional<std::string> answer = read_line();
    return answer && (answer->empty() || lowercase(*answer).starts_with('y'));
}

ExitCode download(const FetchOptions& options, const Path& root, Events& events) {
    const Order order(root, options.features);
    const Index index{!options.index.empty()  ? options.index
                      : !order.mirror.empty() ? order.mirror
                                              : usual_index,
                      std::chrono::seconds(options.timeout)};
    bundle::check_index_url("--index", index.url);
    const int cuda = choose_generation(order, options.generation);

    const Path folder = writable_folder(root);
    Update update(folder, [&] { events.waiting(); });
    const Delivery delivery(order, cuda, folder);
    if (delivery.is_complete()) {
        events.done(cat("NVIDIA's libraries for CUDA ", cuda, " are installed already."));
        return yes;
    }
    const Path scratch = folder / downloads_folder_name;
    const Downloads downloads(scratch, delivery.packages());
    uint64_t disk_bytes = downloads.bytes_left();
    for (const bundle::Package& package : delivery.packages()) {
        disk_bytes += std::max(package.unpacked, package.size);
    }
    events.plan(cuda, platform::real_path(folder), delivery.packages(), downloads.bytes_left(),
                disk_bytes);
    platform::remove_tree(scratch / "unpacked");
    check_room(folder, disk_bytes);
    if (options.ask && !is_confirmed()) {
        return no;
    }

    check_io(platform::make_folders(scratch), "make", scratch);
    try {
        downloads.complete(index, events);
        delivery.stage(downloads, update, events);
        if (options.generation == 0) {
            // A program that links one generation can use nothing of another.
            const bool is_tied = !order.linked_generations().empty();
            stage_removal(folder, is_tied ? bundle::all_feature_bits() : order.feature_bits(), cuda,
                          update);
        }
        update.commit();
    } catch (...) {
        // What was downloaded stays, for the next try.
        platform::remove_tree(scratch / "unpacked");
        platform::remove_if_empty(scratch);
        throw;
    }
    platform::remove_tree(scratch);
    events.done(cat("NVIDIA's libraries for CUDA ", cuda, " are ready in ",
                    platform::to_utf8(platform::real_path(folder)), "."));
    return yes;
}

ExitCode remove_fetched(const FetchOptions& options, const Path& root, Events& events) {
    const uint32_t features = options.features.empty() ? bundle::all_feature_bits()
                                                       : bundle::feature_bits(options.features);
    const auto clear = [&](const Path& folder) {
        if (platform::is_folder(folder)) {
            Update update(folder, [&] { events.waiting(); });
            stage_removal(folder, features, 0, update);
            update.commit();
            platform::remove_tree(folder / downloads_folder_name);
            platform::remove_if_empty(folder);
        }
    };
    if (const Path users = bundle::users_folder(root); !users.empty()) {
        clear(users / "cuda");
        platform::remove_if_empty(users);
        platform::remove_if_empty(users.parent_path());
    }
    clear(root / "cuda");
    events.done("What was fetched has been removed.");
    return yes;
}

const char* reason_of(const Error& error) {
    switch (error.status) {
        case GPU_ERROR_INVALID_ARGUMENT:
            return "usage";
        case GPU_ERROR_INTERNAL:
            return "disk";
        case GPU_ERROR_LIBRARY_MISSING:
        case GPU_ERROR_LIBRARY_DAMAGED:
        case GPU_ERROR_LIBRARY_MISMATCH:
            return "files";
        default:
            return "machine";
    }
}

ExitCode attempt(const FetchOptions& options) {
    Events events(options.json);
    try {
        const Path root = options.target.empty()
                              ? platform::own_module().parent_path()
                              : platform::resolve(std::filesystem::current_path(),
                                                  platform::from_utf8(options.target));
        return options.remove ? remove_fetched(options, root, events)
                              : download(options, root, events);
    } catch (const platform::HttpError& error) {
        events.failed(
            "network",
            Error(GPU_ERROR_NOT_SHIPPED, error.what())
                .with_remedy(
                    GPU_REMEDY_TRY_AGAIN,
                    "Check the connection and try again, which continues where this stopped"));
    } catch (Error& error) {
        const std::string_view reason = reason_of(error);
        if (reason == "machine") {
            error.cause.insert(0, "Nothing was downloaded, since it would not help. ");
        } else if (reason != "files") {
            error.remedy = GPU_REMEDY_NONE;
        }
        events.failed(reason_of(error), error);
        return reason == "usage" ? wrong_usage : no;
    }
    return no;
}

}  // namespace

ExitCode fetch(const FetchOptions& options) {
    const ExitCode code = attempt(options);
    // A shortcut's window closes at once.
    if (options.ask && platform::is_interactive()) {
        platform::print(stdout, "Press Enter to close this window. ");
        read_line();
    }
    return code;
}

}  // namespace gpuship::cli
