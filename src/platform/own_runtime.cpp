// For the shared library alone, which has a C++ runtime of its own inside it. libstdc++ takes 72 KB
// for exceptions when it is loaded and never frees them, so a host that scans plug-ins would lose
// that much each time.
#include <cstddef>

#if defined(__GLIBCXX__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

namespace __gnu_cxx {
void __freeres();
}

namespace {

[[gnu::destructor]] void free_exception_pool() { __gnu_cxx::__freeres(); }

}  // namespace

#endif
