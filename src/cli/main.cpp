#include <gpuship/types.h>

#include <CLI/CLI.hpp>
#include <sstream>

#include "cli/commands.hpp"
#include "platform/console.hpp"
#include "probe/summary.hpp"

namespace gpuship::cli {
namespace {

CLI::App* add_check(CLI::App& app, const char* name, const char* description,
                    CheckOptions& options) {
    CLI::App* command = app.add_subcommand(name, description);
    command->add_option("--dir", options.folder,
                        "The application's folder; by default this program's");
    command->add_flag("--json", options.json, "Print JSON");
    command->add_flag("--isolate", options.isolate,
                      "Try the driver in a child process first, in case it crashes or hangs");
    return command;
}

int run(std::vector<std::string> arguments) {
    if (arguments.size() == 2 && arguments[1] == probe::helper_argument) {
        platform::fail_quietly();
        platform::print(stdout, probe::answer_for_parent());
        return yes;
    }

    CLI::App app(
        "Checks a machine for gpuship, and bundles NVIDIA's libraries with an application.",
        "gpuship");
    app.footer("Exit codes: 0 yes, 1 no, 2 wrong usage.");
    app.set_version_flag("--version", cat("gpuship ", GPU_VERSION_MAJOR, ".", GPU_VERSION_MINOR,
                                          ".", GPU_VERSION_PATCH));
    app.require_subcommand(0, 1);
    app.allow_windows_style_options(false);

    CheckOptions check;
    const CLI::App* doctor_command =
        add_check(app, "doctor", "Can this machine use the GPU, and if not, what to do", check);
    const CLI::App* selftest_command =
        add_check(app, "selftest", "Get a known answer from every shipped feature", check);

    DriverOptions driver_options;
    CLI::App* driver_command =
        app.add_subcommand("driver", "What a driver version that a customer reports can run");
    driver_command
        ->add_option("VERSION", driver_options.version,
                     "From Device Manager, nvidia-smi or a Linux package")
        ->required();
    driver_command->add_option("--cc", driver_options.capability,
                               "The card's compute capability, such as 6.1");
    driver_command->add_flag("--json", driver_options.json, "Print JSON");

    BundleOptions bundle_options;
    CLI::App* bundle_command = app.add_subcommand(
        "bundle", "Copy just the needed NVIDIA files into an application's folder");
    bundle_command
        ->add_option("--from", bundle_options.sources,
                     "Folders to search: a toolkit, cuDNN, unpacked wheels")
        ->required();
    bundle_command->add_option("--features", bundle_options.features, "Any of fft, gemm and conv")
        ->delimiter(',')
        ->required();
    bundle_command
        ->add_option("--to", bundle_options.target,
                     "The application's folder; files go in cuda/<major>/")
        ->required();

    try {
        // CLI11 takes them last first, and without the program's name.
        app.parse(std::vector(arguments.rbegin(), arguments.rend() - (arguments.empty() ? 0 : 1)));
    } catch (const CLI::ParseError& error) {
        std::ostringstream text;
        const bool asked_for = app.exit(error, text, text) == 0;
        platform::print(asked_for ? stdout : stderr, text.str());
        return asked_for ? yes : wrong_usage;
    }
    if (app.get_subcommands().empty()) {
        platform::print(stderr, app.help());
        return wrong_usage;
    }
    return *doctor_command     ? doctor(check)
           : *selftest_command ? selftest(check)
           : *driver_command   ? explain_driver(driver_options)
                               : make_bundle(bundle_options);
}

}  // namespace

ExitCode complain(ExitCode code, const std::string& message) {
    platform::print(stderr, cat("gpuship: ", plain_text(message), "\n"));
    return code;
}

}  // namespace gpuship::cli

int main(int count, char** arguments) {
    using namespace gpuship;
    try {
        return cli::run(platform::program_arguments(count, arguments));
    } catch (const std::exception& error) {
        return cli::complain(cli::no, error.what());
    }
}
