// The library as it ships, with no NVIDIA file beside it, on contexts that allow the CPU. Where
// there is no driver they have no card. Where there is one, device memory is the card's.
#include "conformance/suite.hpp"
#include "support/system.hpp"

namespace testing {

Machine machine() { return Machine::Cpu; }

bool is_full_size() { return !environment("GPUSHIP_SLOW_TESTS").empty(); }

void for_each_shared_limit(const std::function<void()>& work) { work(); }

void shrink_card() {}

void prepare() {}

void require(uint32_t /*feature*/) {}

}  // namespace testing
