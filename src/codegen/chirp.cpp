#include "codegen/chirp.hpp"

#include "cpu/transform.hpp"

namespace gpuship::codegen {
namespace {

Array add_response(Program& program, const Chirp& chirp, int64_t padded) {
    const cpu::Transform<double> transform(padded, 1);
    const cpu::Buffer<std::complex<double>> line(padded);
    const cpu::Buffer<std::complex<double>> scratch(transform.scratch_size());
    for (int64_t n = 0; n < padded; ++n) {
        const kernels::Complex128 value = chirp.impulse_at(n, padded);
        line.get()[n] = {value.re, value.im};
    }
    transform.run({line.get(), 0, 1}, {line.get(), 0, 1}, 1, false, 1 / static_cast<double>(padded),
                  scratch.get());
    return program.add_table(padded, [&](int64_t k) {
        return kernels::Complex128{line.get()[k].real(), line.get()[k].imag()};
    });
}

}  // namespace

void write_chirped(Program& program, Network& network, const Job& job, const Schedule& schedule,
                   const Inlet& inlet, const Outlet& outlet) {
    const Core core = core_of(job, schedule.folding);
    const Chirp chirp(core);
    const int64_t padded = schedule.points();
    // A thread's last point may be past the end, by less than this.
    const int64_t overhang = padded / schedule.radices[0];
    const auto add_factors = [&](int64_t count, bool counts_mirror_image) {
        return program.add_table(count + overhang, [&](int64_t n) {
            const bool is_doubled = counts_mirror_image && n != 0 && 2 * n != core.length;
            return n < count ? chirp.at(n) * (is_doubled ? 2.0 : 1.0) : kernels::Complex128{};
        });
    };
    const Array before = add_factors(core.inputs, core.inputs < core.length);
    const Array after = core.inputs == core.length ? before : add_factors(core.outputs, false);
    const Array response = add_response(program, chirp, padded);

    Inlet padded_inlet = inlet;
    padded_inlet.read = [&](std::span<const Point> points) {
        std::vector<Point> inputs;
        for (const Point& point : points) {
            if (point.position.least() < core.inputs) {
                inputs.push_back({point.line, least_of(point.position, core.inputs - 1)});
            }
        }
        const Points read = inlet.read(inputs);
        auto next = read.begin();
        Points values;
        for (const Point& point : points) {
            values.push_back(point.position.least() < core.inputs
                                 ? *next++ * before.read_afresh().read_complex(point.position)
                                 : Complex{});
        }
        return values;
    };
    Outlet cut_outlet = outlet;
    cut_outlet.write = [&](const Point& point, const Complex& value) {
        if (point.position.least() < core.outputs) {
            outlet.write({point.line, point.position, point.position < core.outputs},
                         value * after.read_complex(point.position));
        }
    };
    const auto read_response = [&](std::span<const Point> bins) {
        Points values;
        for (const Point& bin : bins) {
            values.push_back(response.read_complex(bin.position));
        }
        return values;
    };
    network.convolve(padded_inlet, read_response, cut_outlet);
}

}  // namespace gpuship::codegen
