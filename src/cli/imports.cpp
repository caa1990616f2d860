#include "cli/imports.hpp"

#include <algorithm>
#include <array>

#include "bundle/catalog.hpp"
#include "core/text.hpp"

namespace gpuship::cli {
namespace {

using platform::Os;

// In these lists a name has no "lib" before it and nothing from its first full stop on. A `*` at
// its end stands for anything, and a `#` for any digits and underscores.
constexpr std::string_view debug_runtimes =
    "ucrtbased vcruntime#d msvcp#d msvcp#d_* msvcr#d concrt#d vccorlib#d vcomp#d vcamp#d omp#d "
    "mfc#d "
    "mfc#ud mfcm#d mfcm#ud clang_rt asan hwasan lsan tsan ubsan";
constexpr std::string_view windows_own =
    "api-ms-win-* ext-ms-win-* advapi32 avicap32 avifil32 avrt bcrypt bcryptprimitives "
    "bluetoothapis cabinet cfgmgr32 combase comctl32 comdlg32 coremessaging credui crypt32 cryptui "
    "d2d1 d3d9 d3d10 d3d10_1 d3d11 d3d12 d3dcompiler_47 dbghelp dcomp ddraw dinput8 dnsapi dsound "
    "dwmapi dwrite dxcore dxgi dxva2 evr gdi32 gdiplus glu32 hid imagehlp imm32 iphlpapi kernel32 "
    "kernelbase ksuser mf mfplat mfreadwrite mmdevapi mpr msacm32 mscms mscoree msi msimg32 "
    "msvcp_win msvcrt msvfw32 mswsock ncrypt netapi32 normaliz ntdll odbc32 ole32 oleacc oleaut32 "
    "oledlg opengl32 pdh powrprof propsys psapi rpcrt4 rstrtmgr sechost secur32 setupapi shcore "
    "shell32 shlwapi ucrtbase uiautomationcore urlmon user32 userenv usp10 uxtheme version wer "
    "wevtapi windowscodecs winhttp wininet winmm winspool wintrust winusb wlanapi wldap32 ws2_32 "
    "wsock32 wtsapi32 xaudio2_9 xinput1_4 xinput9_1_0 xmllite";
constexpr std::string_view linux_own =
    "ld-linux-* anl c dl gcc_s m mvec pthread resolv rt stdc++ util z";
constexpr std::string_view vc_runtimes =
    "vcruntime* msvcp# msvcp#_* msvcr# concrt# vccorlib# vcamp# mfc# mfc#u mfcm# mfcm#u";
constexpr std::string_view openmp_runtimes = "vcomp# omp# iomp5 iomp5md gomp gomp-#";
constexpr std::string_view compiler_runtimes =
    "stdc++-# gcc_s_* winpthread-# ssp-# atomic-# gfortran gfortran-# quadmath quadmath-# c++ "
    "c++abi";

bool matches(std::string_view name, std::string_view pattern) {
    if (pattern.empty() || pattern == "*") {
        return name.empty() || pattern == "*";
    }
    if (pattern.front() == '#') {
        const bool may_take =
            !name.empty() && (name.front() == '_' || (name.front() >= '0' && name.front() <= '9'));
        return matches(name, pattern.substr(1)) || (may_take && matches(name.substr(1), pattern));
    }
    return name.starts_with(pattern.front()) && matches(name.substr(1), pattern.substr(1));
}

bool is_listed(std::string_view stem, std::string_view list) {
    for (size_t first = 0; first < list.size();) {
        const size_t end = std::min(list.find(' ', first), list.size());
        if (matches(stem, list.substr(first, end - first))) {
            return true;
        }
        first = end + 1;
    }
    return false;
}

// Linux may import by a whole path.
std::string stem_of(const std::string& import) {
    const std::string name = lowercase(import.substr(import.find_last_of('/') + 1));
    const size_t first = name.starts_with("lib") ? 3 : 0;
    return name.substr(first, name.find('.') - first);
}

struct KindWords {
    ImportKind kind;
    const char* name;
    const char* description;
};

constexpr std::array kind_words = {
    KindWords{ImportKind::System, "system", "part of the system"},
    KindWords{ImportKind::Nvidia, "nvidia", "a library of NVIDIA's toolkit"},
    KindWords{ImportKind::Driver, "driver", "part of the NVIDIA driver"},
    KindWords{ImportKind::VcRuntime, "vc_runtime", "the Visual C++ runtime"},
    KindWords{ImportKind::OpenMp, "openmp", "an OpenMP runtime"},
    KindWords{ImportKind::DebugRuntime, "debug_runtime", "a debug runtime"},
    KindWords{ImportKind::CompilerRuntime, "compiler_runtime", "the compiler's runtime"},
    KindWords{ImportKind::Gpuship, "gpuship", "gpuship's library"},
    KindWords{ImportKind::Unknown, "unknown", "a library that gpuship does not know"},
};

std::string cure_for_nvidia(const std::string& stem, const std::string& ship_it) {
    if (stem.starts_with(nvidia_runtime.front())) {
        return "Link CUDA::cudart_static in its place, and leave CUDA_RUNTIME_LIBRARY at Static.";
    }
    for (const bundle::Part& part : bundle::parts()) {
        if (is_listed(stem, lowercase(part.stem) + "#")) {
            return cat("Link gpuship::", lowercase(library_name(family_of(part.library))),
                       " in its place.");
        }
    }
    return cat("gpuship has no shim for it. ", ship_it);
}

}  // namespace

ImportKind kind_of_import(const std::string& name, Os os) {
    const std::array lists = {
        std::pair{ImportKind::DebugRuntime, debug_runtimes},
        std::pair{ImportKind::System, os == Os::Windows ? windows_own : linux_own},
        std::pair{ImportKind::VcRuntime, vc_runtimes},
        std::pair{ImportKind::OpenMp, openmp_runtimes},
        std::pair{ImportKind::CompilerRuntime, compiler_runtimes},
        std::pair{ImportKind::Gpuship, std::string_view("gpuship gpuship_blas")},
    };
    const std::string stem = stem_of(name);
    const auto is_like = [&](const char* pattern) { return matches(stem, pattern); };
    if (std::ranges::any_of(nvidia_driver_imports, is_like)) {
        return ImportKind::Driver;
    }
    if (bundle::is_toolkit_library(stem) || std::ranges::any_of(nvidia_toolkit_imports, is_like)) {
        return ImportKind::Nvidia;
    }
    const auto found =
        std::ranges::find_if(lists, [&](const auto& list) { return is_listed(stem, list.second); });
    return found == lists.end() ? ImportKind::Unknown : found->first;
}

const char* kind_name(ImportKind kind) {
    return std::ranges::find(kind_words, kind, &KindWords::kind)->name;
}

const char* kind_description(ImportKind kind) {
    return std::ranges::find(kind_words, kind, &KindWords::kind)->description;
}

std::string cure_for_import(const std::string& name, ImportKind kind, Os os, Importer importer) {
    if (importer == Importer::Bundled && kind == ImportKind::VcRuntime) {
        return "Ship it beside gpuship's library: gpuship copies it from MSVC_REDIST_DIR, or from "
               "--runtime-from. Or bundle a release that does not need it, as DOWNLOAD does.";
    }
    const bool in_plugin = importer == Importer::Plugin;
    const bool cannot_ship = in_plugin && os == Os::Windows;
    const std::string ship_it =
        cannot_ship ? "Link it statically, since a host does not look for DLLs beside a plug-in."
        : os == Os::Windows ? "Ship it beside the program."
                            : "Ship it, and give its folder in the RUNPATH, starting from $ORIGIN.";
    switch (kind) {
        case ImportKind::Nvidia:
            return cure_for_nvidia(stem_of(name), ship_it);
        case ImportKind::Driver:
            return stem_of(name) == stem_of(os == Os::Windows ? windows_driver_files.cuda
                                                              : linux_driver_files.cuda)
                       ? "Link gpuship::cuda_driver in its place."
                       : "Do not link it. Call gpu_available() first, and then load it and look "
                         "its functions up.";
        case ImportKind::VcRuntime:
            return cannot_ship
                       ? "Compile with /MT (MSVC_RUNTIME_LIBRARY MultiThreaded), since a host "
                         "does not look for DLLs beside a plug-in."
                       : "Compile with /MT, or ship it beside the program: gpuship copies it "
                         "from MSVC_REDIST_DIR, or from --runtime-from.";
        case ImportKind::OpenMp:
            return cannot_ship
                       ? "Compile without OpenMP, since a host does not look for DLLs beside "
                         "a plug-in."
                       : ship_it;
        case ImportKind::DebugRuntime:
            return "Ship the Release build, with no sanitizer. Debug runtimes come only with the "
                   "compiler.";
        case ImportKind::CompilerRuntime:
            return cannot_ship || os != Os::Windows
                       ? ship_it
                       : "Link with -static, or ship it beside the program.";
        case ImportKind::Gpuship:
            return in_plugin ? "Link gpuship::loader in its place, which loads it from beside the "
                               "plug-in."
                             : cat(ship_it, " gpuship_bundle() does that.");
        default:
            return cat(ship_it, " Nothing is needed if the system or the host has it.");
    }
}

}  // namespace gpuship::cli
