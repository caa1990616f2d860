// From facts to a cause and a remedy. Everything here is a pure function of its arguments.
#pragma once

#include "probe/facts.hpp"

namespace gpuship::probe {

// From gather_from_system().
Problem quick_verdict(const Facts& facts);

// From gather_from_driver(): whether the driver works and offers a card.
Problem driver_verdict(const Facts& facts);

// Whether this build and the application's own code can run on one of them.
Problem device_verdict(const Facts& facts, const driver::DeviceFacts& device);

// If no card is usable, the newest one's verdict. There must be a card.
Problem cards_verdict(const Facts& facts);

// The driver's verdict, and then that.
Problem full_verdict(const Facts& facts);

}  // namespace gpuship::probe
