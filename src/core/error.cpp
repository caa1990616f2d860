#include "core/error.hpp"

#include <vector>

#include "core/status.hpp"

namespace gpuship {

Error::Error(gpu_status status_code, std::string cause_text)
    : status(status_code), remedy(usual_remedy(status_code)), cause(std::move(cause_text)) {}

Error&& Error::with_remedy(int32_t code, std::string advice_text) && {
    remedy = code;
    advice = std::move(advice_text);
    return std::move(*this);
}

Error&& Error::with_versions(std::string found, std::string needed) && {
    found_version = std::move(found);
    needed_version = std::move(needed);
    return std::move(*this);
}

Error&& Error::with_file(std::string path) && {
    file = std::move(path);
    return std::move(*this);
}

Error&& Error::with_vendor(std::string call, int32_t code, std::string code_name) && {
    vendor_call = std::move(call);
    vendor_code = code;
    vendor_code_name = std::move(code_name);
    return std::move(*this);
}

Error&& Error::with_bytes(uint64_t needed, uint64_t free) && {
    needed_bytes = needed;
    free_bytes = free;
    return std::move(*this);
}

Error Error::restated(gpu_status status_code, std::string cause_text) const {
    return Error(status_code, std::move(cause_text))
        .with_vendor(vendor_call, vendor_code, vendor_code_name);
}

std::string Error::remedy_text() const {
    const Remedy& known = remedy_of(remedy);
    const std::string sentence = plain_text(advice.empty() ? known.advice : advice);
    if (sentence.empty()) {
        return {};
    }
    // No full stop follows a link, since programs that find links would take it in.
    return *known.link == '\0' ? cat(sentence, ".") : cat(sentence, ": ", known.link);
}

std::string Error::message(std::string_view operation) const {
    std::string text = cat(plain_text(cause), ".");
    if (const std::string what_to_do = remedy_text(); !what_to_do.empty()) {
        text += cat(" ", what_to_do);
    }
    std::vector<std::string> details;
    if (!operation.empty()) {
        details.emplace_back(operation);
    }
    if (!vendor_call.empty()) {
        details.push_back(cat(vendor_call, " returned ", vendor_code,
                              vendor_code_name.empty() ? "" : ", ", plain_text(vendor_code_name)));
    }
    return details.empty() ? text : cat(text, " [", join(details, ": "), "]");
}

}  // namespace gpuship
