#include "conformance/cufft/job.hpp"

#include <numeric>

namespace {

thread_local uint32_t extra_fft_flags = 0;

}  // namespace

// What frontend.c calls.
extern "C" gpu_status create_fft_for_cufft(gpu_context context, const gpu_fft_desc* desc,
                                           gpu_fft_plan* plan) {
    gpu_fft_desc changed = *desc;
    changed.flags |= extra_fft_flags;
    return gpu_fft_create(context, &changed, plan);
}

namespace testing {
namespace {

long long product_of(const std::vector<long long>& factors) {
    return std::reduce(factors.begin(), factors.end(), 1LL, std::multiplies());
}

// The manual's formula, with a complex element counted as two reals.
std::vector<size_t> places_of(const CufftJob& job, bool is_output, bool in_place) {
    const bool is_real = is_output ? job.gives_reals() : job.takes_reals();
    const std::vector<long long> extents = job.extents(is_output);
    CufftLayout layout = is_output ? job.output : job.input;
    if (layout.embed.empty()) {
        layout = {extents};
        layout.embed.back() = is_real && in_place ? extents.back() / 2 * 2 + 2 : extents.back();
        layout.distance = product_of(layout.embed);
    }
    std::vector<size_t> places;
    const long long count = product_of(extents);
    for (long long index = 0; index < job.batch * count; ++index) {
        long long place = index / count * layout.distance;
        long long rest = index % count;
        long long step = layout.stride;
        for (size_t axis = extents.size(); axis-- > 0; rest /= extents[axis]) {
            place += rest % extents[axis] * step;
            step *= layout.embed[axis];
        }
        for (int part = 0; part < (is_real ? 1 : 2); ++part) {
            places.push_back(at(is_real ? place : 2 * place + part));
        }
    }
    return places;
}

// The transform of each item. Both are real numbers, without gaps.
Values exact_transform(const CufftJob& job, const Values& numbers, int direction) {
    Lengths lengths{1, 1, 1};
    std::ranges::copy(job.lengths, lengths.end() - std::ssize(job.lengths));
    Values results;
    auto next = numbers.begin();
    while (next != numbers.end()) {
        Values item(at(product_of(job.extents(false))));
        for (Exact& value : item) {
            value.real(next++->real());
            value.imag(job.takes_reals() ? 0 : next++->real());
        }
        item = job.gives_reals() ? whole_spectrum(item, lengths) : item;
        dft(item, lengths, direction == CUFFT_INVERSE);
        for (size_t index = 0; index < item.size(); ++index) {
            if (!job.takes_reals() || index % at(lengths[2]) <= at(lengths[2] / 2)) {
                results.emplace_back(item[index].real());
                if (!job.gives_reals()) {
                    results.emplace_back(item[index].imag());
                }
            }
        }
    }
    return results;
}

// cuFFT takes only the spectra of real signals as input to a real inverse.
Values random_numbers(CufftJob job, size_t count, Random& random) {
    if (!job.gives_reals()) {
        return random.values(static_cast<int64_t>(count), job.real_type());
    }
    job.type = job.is_wide() ? CUFFT_D2Z : CUFFT_R2C;
    return exact_transform(job, random.values(job.batch * product_of(job.lengths), job.real_type()),
                           CUFFT_FORWARD);
}

Values gathered(const Values& all, const std::vector<size_t>& places) {
    Values some;
    std::ranges::transform(places, std::back_inserter(some),
                           [&](size_t place) { return all.at(place); });
    return some;
}

}  // namespace

void set_cufft_plans_quick(bool is_quick) { extra_fft_flags = is_quick ? GPU_FFT_QUICK : 0; }

Cufft Cufft::nvidias() {
    gpu_library library = nullptr;
    require(0);
    if (!on_real_gpu() || gpu_library_load(GPU_LIBRARY_CUFFT, 0, 0, &library) != GPU_OK) {
        skip("needs NVIDIA's cuFFT");
    }
    Cufft table;
    gpu_function function = nullptr;
#define TESTED_CUFFT_BIND(name)                                        \
    REQUIRE_OK(gpu_library_symbol(library, "cufft" #name, &function)); \
    table.name = reinterpret_cast<decltype(table.name)>(function);
    TESTED_CUFFT_FUNCTIONS(TESTED_CUFFT_BIND)
    table.is_nvidias = true;
    return table;
}

std::vector<long long> CufftJob::extents(bool is_output) const {
    std::vector<long long> result = lengths;
    if (is_output ? takes_reals() : gives_reals()) {
        result.back() = result.back() / 2 + 1;
    }
    return result;
}

std::string CufftJob::text() const {
    const auto list = [](const std::vector<long long>& values) {
        std::string words = "{";
        for (const long long value : values) {
            words.append(" ").append(std::to_string(value));
        }
        return words + " }";
    };
    return list({type, batch}) + list(lengths) + " in " + list(input.embed) +
           list({input.stride, input.distance}) + " out " + list(output.embed) +
           list({output.stride, output.distance});
}

size_t CufftJob::make(cufftHandle plan) const {
    CufftJob copy = *this;
    size_t work_bytes = SIZE_MAX;
    REQUIRE_CUFFT(cufftMakePlanMany64(plan, static_cast<int>(lengths.size()), copy.lengths.data(),
                                      input.embed.empty() ? nullptr : copy.input.embed.data(),
                                      input.stride, input.distance,
                                      output.embed.empty() ? nullptr : copy.output.embed.data(),
                                      output.stride, output.distance, type, batch, &work_bytes));
    return work_bytes;
}

cufftHandle CufftJob::plan() const {
    cufftHandle handle = 0;
    REQUIRE_CUFFT(cufftCreate(&handle));
    make(handle);
    return handle;
}

CufftBuffers::CufftBuffers(gpu_context context, const CufftJob& job, bool in_place, int direction,
                           Random& random, Place place, int64_t slack)
    : job_(job),
      direction_(direction),
      input_places_(places_of(job, false, in_place)),
      output_places_(places_of(job, true, in_place)) {
    const auto array_for = [&](size_t last) {
        return std::make_shared<Array>(context, place, job.real_type(),
                                       static_cast<int64_t>(last + 1) * slack);
    };
    const size_t last_input = std::ranges::max(input_places_);
    const size_t last_output = std::ranges::max(output_places_);
    input_ = array_for(in_place ? std::max(last_input, last_output) : last_input);
    output_ = in_place ? input_ : array_for(last_output);
    given_.assign(last_input + 1, gap());
    const Values numbers = random_numbers(job, input_places_.size(), random);
    for (size_t index = 0; index < numbers.size(); ++index) {
        const long double number = numbers[index].real();
        given_[input_places_[index]] =
            job.is_wide() ? static_cast<double>(number) : static_cast<float>(number);
    }
    input_->write(given_);
}

void CufftBuffers::refill() const {
    output_->write({});
    input_->write(given_);
}

Values CufftBuffers::results() const { return gathered(output_->read(), output_places_); }

void CufftBuffers::check() const {
    INFO(job_.text(), std::string(input_ == output_ ? " in place" : ""));
    Values all = output_->read();
    CHECK(relative_error(gathered(all, output_places_),
                         exact_transform(job_, gathered(given_, input_places_), direction_)) <=
          tolerance(job_.real_type()));
    for (const size_t place : output_places_) {
        all[place] = gap();
    }
    for (const size_t place : input_ == output_ ? input_places_ : std::vector<size_t>{}) {
        all[place] = gap();
    }
    CHECK(std::ranges::all_of(all, [](const Exact& value) { return std::isnan(value.real()); }));
    CHECK((input_ == output_ || input_->is_unchanged()));
}

void CufftBuffers::run(cufftHandle plan) const {
    REQUIRE_CUFFT(cufftXtExec(plan, input(), output(), direction_));
    check();
}

gpuship::Context open_like_cufft() {
    auto desc = sized<gpu_context_desc>();
    desc.flags = GPU_CONTEXT_LIKE_RUNTIME | GPU_CONTEXT_USE_STREAM;
    return open(0, desc);
}

}  // namespace testing
