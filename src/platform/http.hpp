// The system's HTTP client, for the `gpuship` command only: the library never connects.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>

namespace gpuship::platform {

// Its text is the reason alone, such as "the server sent nothing for 30 s".
struct HttpError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct HttpRequest {
    std::string url;
    uint64_t first_byte = 0;
    std::chrono::seconds patience{};  // with a server that sends nothing
};

struct HttpResponse {
    int status = 0;
    std::string url;  // after redirects
};

// Gets the status and each block of the body. With 206 that starts at the request's first byte,
// and with 200 at the file's. It may throw, which ends the transfer.
using HttpReceiver = std::function<void(int, std::span<const std::byte>)>;

inline constexpr int most_redirects = 10;

// Through the system's proxy, and only by HTTP or HTTPS. The body of any other status is dropped.
HttpResponse http_get(const HttpRequest& request, const HttpReceiver& receive);

// Where `link` leads on the page at `base`.
std::string resolve_url(const std::string& base, const std::string& link);

}  // namespace gpuship::platform
