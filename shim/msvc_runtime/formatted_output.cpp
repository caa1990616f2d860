// In Microsoft's headers the sprintf family is inline, and ends in one function of the Universal
// CRT. Debian's MinGW targets msvcrt.dll, which lacks it.

#include <algorithm>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#ifndef _UCRT

namespace {

// The options that say what happens when the text does not fit.
constexpr std::uint64_t legacy_termination = 1;  // _vsnprintf: no terminator, and -1 if cut short
constexpr std::uint64_t standard_snprintf = 2;   // vsnprintf: a terminator, and the full length

int formatted_length(const char* format, std::va_list arguments) {
    std::va_list copy;
    va_copy(copy, arguments);
    const int length = __mingw_vsnprintf(nullptr, 0, format, copy);
    va_end(copy);
    return length;
}

// Fills the whole buffer with the start of the text, leaving no room for a terminator.
bool format_unterminated(char* buffer, std::size_t size, const char* format,
                         std::va_list arguments) {
    auto* text = static_cast<char*>(std::malloc(size + 1));
    if (text == nullptr) {
        return false;
    }
    __mingw_vsnprintf(text, size + 1, format, arguments);
    std::memcpy(buffer, text, size);
    std::free(text);
    return true;
}

}  // namespace

// MinGW's formatter is used because it knows both C99's sizes (%zu) and Microsoft's (%I64u). It
// takes no locale argument, and reads %Lf as GCC's 80-bit type.
extern "C" int __stdio_common_vsprintf(std::uint64_t options, char* buffer, std::size_t size,
                                       const char* format, _locale_t, std::va_list arguments) {
    if (format == nullptr || (buffer == nullptr && size != 0)) {
        return -1;
    }
    const int length = formatted_length(format, arguments);
    if (length < 0 || buffer == nullptr) {
        return length;
    }

    const std::size_t needed = static_cast<std::size_t>(length) + 1;
    if (size < needed && (options & legacy_termination) != 0) {
        const bool filled = format_unterminated(buffer, size, format, arguments);
        return filled && size + 1 == needed ? length : -1;
    }
    // sprintf passes SIZE_MAX as the size.
    __mingw_vsnprintf(buffer, std::min(size, needed), format, arguments);
    return size >= needed || (options & standard_snprintf) != 0 ? length : -1;
}

#endif
