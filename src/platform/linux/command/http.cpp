// libcurl is loaded on first use, so that the other commands run on a machine without it.
#include "platform/http.hpp"

#include <curl/curl.h>

#include "core/text.hpp"
#include "platform/modules.hpp"
#include "platform/process.hpp"

namespace gpuship::platform {
namespace {

const Module& curl_module() {
    static const Module module = [] {
        for (const char* name : {"libcurl.so.4", "libcurl-gnutls.so.4"}) {
            const LoadResult result = load_system_module(name);
            if (const auto* loaded = std::get_if<Module>(&result);
                loaded != nullptr && loaded->symbol("curl_url") != nullptr) {
                return *loaded;
            }
        }
        throw HttpError("the system has no libcurl 7.62 or later; install the package curl");
    }();
    return module;
}

#define CURL_FUNCTION(name) reinterpret_cast<decltype(&(name))>(curl_module().symbol(#name))

struct Transfer {
    CURL* handle;
    const HttpReceiver& receive;
    std::exception_ptr failure;

    [[nodiscard]] int status() const {
        long code = 0;
        CURL_FUNCTION(curl_easy_getinfo)(handle, CURLINFO_RESPONSE_CODE, &code);
        return static_cast<int>(code);
    }

    [[nodiscard]] bool has_body() const { return status() == 200 || status() == 206; }

    // Any other result than `count` ends the transfer.
    static size_t take(char* data, size_t /*one*/, size_t count, void* self) {
        auto& transfer = *static_cast<Transfer*>(self);
        if (!transfer.has_body()) {
            return 0;
        }
        try {
            transfer.receive(transfer.status(), std::as_bytes(std::span(data, count)));
            return count;
        } catch (...) {
            transfer.failure = std::current_exception();
            return 0;
        }
    }
};

}  // namespace

HttpResponse http_get(const HttpRequest& request, const HttpReceiver& receive) {
    const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(
        CURL_FUNCTION(curl_easy_init)(), CURL_FUNCTION(curl_easy_cleanup));
    if (!handle) {
        throw HttpError("libcurl could not start");
    }
    const auto set = [&](CURLoption option, auto value) {
        CURL_FUNCTION(curl_easy_setopt)(handle.get(), option, value);
    };
    Transfer transfer{handle.get(), receive, {}};
    std::array<char, CURL_ERROR_SIZE> reason{};
    // CURLOPT_PROTOCOLS, whose successor is too new for most systems
    constexpr auto protocols = static_cast<CURLoption>(CURLOPTTYPE_LONG + 181);
    set(protocols, long{CURLPROTO_HTTP | CURLPROTO_HTTPS});
    set(CURLOPT_URL, request.url.c_str());
    set(CURLOPT_USERAGENT, "gpuship");
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, long{most_redirects});
    set(CURLOPT_CONNECTTIMEOUT, long{request.patience.count()});
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, long{request.patience.count()});
    set(CURLOPT_ERRORBUFFER, reason.data());
    set(CURLOPT_WRITEFUNCTION, &Transfer::take);
    set(CURLOPT_WRITEDATA, &transfer);
    if (request.first_byte != 0) {
        set(CURLOPT_RANGE, cat(request.first_byte, "-").c_str());
    }
    if (const std::optional<std::string> authorities = environment("SSL_CERT_FILE")) {
        set(CURLOPT_CAINFO, authorities->c_str());
    }

    const CURLcode code = CURL_FUNCTION(curl_easy_perform)(handle.get());
    if (transfer.failure) {
        std::rethrow_exception(transfer.failure);
    }
    if (code == CURLE_OPERATION_TIMEDOUT) {
        throw HttpError(cat("the server sent nothing for ", request.patience.count(), " s"));
    }
    if (code != CURLE_OK && code != CURLE_WRITE_ERROR) {
        throw HttpError(reason[0] != '\0' ? reason.data()
                                          : CURL_FUNCTION(curl_easy_strerror)(code));
    }
    const char* url = request.url.c_str();
    CURL_FUNCTION(curl_easy_getinfo)(handle.get(), CURLINFO_EFFECTIVE_URL, &url);
    return {transfer.status(), url};
}

std::string resolve_url(const std::string& base, const std::string& link) {
    const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(CURL_FUNCTION(curl_url)(),
                                                                  CURL_FUNCTION(curl_url_cleanup));
    char* text = nullptr;
    if (CURL_FUNCTION(curl_url_set)(url.get(), CURLUPART_URL, base.c_str(), 0) != CURLUE_OK ||
        CURL_FUNCTION(curl_url_set)(url.get(), CURLUPART_URL, link.c_str(), 0) != CURLUE_OK ||
        CURL_FUNCTION(curl_url_get)(url.get(), CURLUPART_URL, &text, 0) != CURLUE_OK) {
        throw HttpError(cat("its link, ", link, ", is not a web address"));
    }
    const std::unique_ptr<char, decltype(&curl_free)> owner(text, CURL_FUNCTION(curl_free));
    return text;
}

}  // namespace gpuship::platform
