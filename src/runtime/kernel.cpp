#include "runtime/kernel.hpp"

namespace gpuship::runtime {
namespace {

kernels::Four four(const std::array<int64_t, 4>& values) {
    return {values[0], values[1], values[2], values[3]};
}

}  // namespace

std::string kernel_name(std::string_view stem, std::initializer_list<Element> types) {
    std::string name = cat("gpuship_", stem);
    for (const Element type : types) {
        name += cat(type.is_complex ? "_c" : "_f", 8 * type.bytes());
    }
    return name;
}

kernels::CopyArguments copy_arguments(const View& target, const View& source, double scale) {
    return {source.shape.count(),
            source.data,
            target.data,
            four(source.shape.extents),
            four(source.shape.strides),
            four(target.shape.strides),
            scale,
            0};
}

}  // namespace gpuship::runtime
