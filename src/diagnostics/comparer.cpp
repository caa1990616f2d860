#include "diagnostics/comparer.hpp"

#include <cmath>

#include "plan/policy.hpp"

namespace gpuship::diagnostics {

std::vector<ops::SpreadJob> jobs_of(const ops::SelfTest& operation, bool is_quick) {
    constexpr int random_rounds = 8;
    std::vector<ops::SpreadJob> jobs;
    std::array spreads = {ops::Spread(false, is_quick), ops::Spread(true, is_quick)};
    for (int round = 0; round <= random_rounds; ++round) {
        const auto add = round == 0 ? operation.add_fixed_jobs : operation.add_random_jobs;
        for (ops::Spread& spread : spreads) {
            if (add != nullptr) {
                add(spread);
            }
            std::ranges::move(spread.take(), std::back_inserter(jobs));
        }
    }
    return jobs;
}

// Each step is the golden section of the list. So the sample follows none of its periods, and is
// spread out even if only its start is run.
std::vector<ops::SpreadJob> sample_of(std::vector<ops::SpreadJob> jobs, size_t count) {
    std::vector<ops::SpreadJob> sample;
    ptrdiff_t place = 0;
    while (sample.size() < count && !jobs.empty()) {
        place = (place + std::ssize(jobs) * 618 / 1000) % std::ssize(jobs);
        sample.push_back(std::move(jobs[static_cast<size_t>(place)]));
        jobs.erase(jobs.begin() + place);
    }
    return sample;
}

Comparer::Comparer(ops::SharedContext card)
    : card_(std::move(card)),
      floats_(ops::noise_of<float>(ops::SpreadJob::most_numbers)),
      doubles_(ops::noise_of<double>(ops::SpreadJob::most_numbers)) {
    gpu_context_desc desc{};
    desc.policy = GPU_POLICY_CPU_ONLY;
    cpu_ = plan::open_context(desc);
}

double Comparer::error_of(const ops::SpreadJob& job, int32_t backend) {
    return job.is_double ? compare(job, backend, doubles_) : compare(job, backend, floats_);
}

template <typename Real>
double Comparer::compare(const ops::SpreadJob& job, int32_t backend,
                         const std::vector<Real>& noise) {
    const auto result_of = [&](const ops::SharedContext& context, int32_t chosen) {
        std::vector<Real> output(noise.size());
        const uint64_t bytes = noise.size() * sizeof(Real);
        job.run(context, chosen, {"input", noise.data(), bytes}, {"output", output.data(), bytes});
        return output;
    };
    const std::vector<Real> found = result_of(card_, backend);
    const std::vector<Real> expected = result_of(cpu_, GPU_BACKEND_CPU);
    double error = 0;
    double size = 0;
    for (size_t index = 0; index < found.size(); ++index) {
        const double difference = double{found[index]} - expected[index];
        error += difference * difference;
        size += double{expected[index]} * expected[index];
    }
    return error == 0 ? 0 : std::sqrt(error / size);
}

}  // namespace gpuship::diagnostics
