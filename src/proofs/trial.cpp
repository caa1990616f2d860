#include "proofs/trial.hpp"

#include <cmath>
#include <limits>
#include <numeric>

namespace gpuship::proofs {

template <typename Real>
Trial<Real>::Trial(device::Context& context, int64_t inputs, int64_t results)
    : device_(context.device()),
      stream_(context.planning_stream()),
      inputs_(static_cast<size_t>(inputs)),
      numbers_(static_cast<size_t>(inputs + results)),
      workbench_(context.commons().workbench()) {
    if (std::span(numbers_).size_bytes() > device::Commons::Workbench::bytes) {
        throw std::logic_error("a kernel's test is too large");
    }
    // The standard library's distributions would take longer than all the rest.
    uint32_t state = 0;
    uint32_t step = 0;
    for (Real& number : std::span(numbers_).first(inputs_)) {
        state += step += 0x9E3779B9;
        number = static_cast<Real>(static_cast<int32_t>(state)) * static_cast<Real>(0x1p-31);
    }
}

template <typename Real>
Trial<Real>::~Trial() {
    if (is_running_) {
        device_.release([&] { driver::synchronize(stream_); });
    }
}

template <typename Real>
void Trial<Real>::launch(driver::Function function, const driver::Grid& grid,
                         const void* arguments) {
    is_running_ = true;
    driver::upload(on_card(), on_host(), inputs_ * sizeof(Real), stream_);
    if (numbers_.size() != inputs_) {
        driver::clear(on_card() + inputs_, (numbers_.size() - inputs_) * sizeof(Real), stream_);
    }
    driver::launch(function, grid, arguments, stream_);
}

template <typename Real>
bool Trial<Real>::card_agrees(Real looseness) {
    const size_t first = numbers_.size() == inputs_ ? 0 : inputs_;
    const std::span wanted = std::span(numbers_).subspan(first);
    // Touching fresh memory would be much of a long line's time.
    std::vector<Real> room(wanted.size() <= first ? 0 : wanted.size());
    const std::span found(room.empty() ? numbers_.data() : room.data(), wanted.size());
    driver::download(found.data(), on_card() + first, found.size_bytes(), stream_);
    driver::synchronize(stream_);
    is_running_ = false;
    // Some fifty times the worst that rounding does, which goes by the results' usual size.
    const Real tolerance = looseness * 1024 * std::numeric_limits<Real>::epsilon();
    const auto written = std::ranges::count_if(wanted, [](Real number) { return number != 0; });
    const Real usual =
        std::sqrt(std::inner_product(wanted.begin(), wanted.end(), wanted.begin(), Real{0}) /
                  static_cast<Real>(std::max<ptrdiff_t>(written, 1)));
    return std::ranges::equal(found, wanted, [&](Real value, Real expected) {
        return std::abs(value - expected) <= tolerance * (usual + std::abs(expected));
    });
}

template class Trial<float>;
template class Trial<double>;

}  // namespace gpuship::proofs
