// A transform as cuFFT's manual describes it, with its buffers and its exact answer.
#pragma once

#include <cufftXt.h>

#include "conformance/host.hpp"

namespace testing {

// clang-format off
#define TESTED_CUFFT_FUNCTIONS(X)                                                                 \
    X(Create) X(Destroy) X(Plan1d) X(Plan2d) X(Plan3d) X(PlanMany)                                \
    X(MakePlan1d) X(MakePlan2d) X(MakePlan3d) X(MakePlanMany) X(MakePlanMany64) X(XtMakePlanMany) \
    X(Estimate1d) X(Estimate2d) X(Estimate3d) X(EstimateMany)                                     \
    X(GetSize1d) X(GetSize2d) X(GetSize3d) X(GetSizeMany) X(GetSizeMany64) X(XtGetSizeMany)       \
    X(GetSize) X(SetStream) X(SetAutoAllocation) X(SetWorkArea) X(XtSetWorkArea)                  \
    X(ExecC2C) X(ExecR2C) X(ExecC2R) X(ExecZ2Z) X(ExecD2Z) X(ExecZ2D) X(XtExec)                   \
    X(GetProperty) X(SetPlanPropertyInt64) X(GetPlanPropertyInt64) X(ResetPlanProperty)
// clang-format on

// By default these are gpuship's, which this program links.
struct Cufft {
#define TESTED_CUFFT_MEMBER(name) decltype(&cufft##name) name = cufft##name;
    TESTED_CUFFT_FUNCTIONS(TESTED_CUFFT_MEMBER)
    bool is_nvidias = false;

    // Skips the case if it is not shipped.
    static Cufft nvidias();
};

// cuFFT's interface has no way to ask for the precompiled kernels. This does it for the plans that
// the calling thread makes with gpuship's.
void set_cufft_plans_quick(bool is_quick);

struct CufftLayout {
    std::vector<long long> embed;  // empty for NULL
    long long stride = 1;
    long long distance = 0;
};

struct CufftJob {
    cufftType type = CUFFT_C2C;
    std::vector<long long> lengths;
    long long batch = 1;
    CufftLayout input;
    CufftLayout output;

    [[nodiscard]] bool is_wide() const {
        return type == CUFFT_Z2Z || type == CUFFT_D2Z || type == CUFFT_Z2D;
    }
    [[nodiscard]] bool takes_reals() const { return type == CUFFT_R2C || type == CUFFT_D2Z; }
    [[nodiscard]] bool gives_reals() const { return type == CUFFT_C2R || type == CUFFT_Z2D; }
    [[nodiscard]] bool is_real() const { return takes_reals() || gives_reals(); }
    [[nodiscard]] int32_t real_type() const { return type_of(is_wide(), false); }
    // The only one, for a real transform.
    [[nodiscard]] int usual_direction() const {
        return gives_reals() ? CUFFT_INVERSE : CUFFT_FORWARD;
    }
    // Of the input or the output.
    [[nodiscard]] std::vector<long long> extents(bool is_output) const;
    [[nodiscard]] std::string text() const;

    // With cufftMakePlanMany64. Returns the size of the work area.
    size_t make(cufftHandle plan) const;
    // A plan that has been created and made.
    [[nodiscard]] cufftHandle plan() const;
};

// Random input for one execution, with nothing but NaNs around it.
class CufftBuffers {
public:
    // `slack` multiplies their size, for a library that uses the space behind them.
    CufftBuffers(gpu_context context, const CufftJob& job, bool in_place, int direction,
                 Random& random, Place place = Place::Device, int64_t slack = 1);

    [[nodiscard]] void* input() const { return input_->data(); }
    [[nodiscard]] void* output() const { return output_->data(); }
    // As they were at first.
    void refill() const;
    [[nodiscard]] bool is_unchanged() const {
        return input_->is_unchanged() && output_->is_unchanged();
    }

    // The output's real numbers, without the gaps.
    [[nodiscard]] Values results() const;
    // The results must be right, and nothing else written but an input that is in place.
    void check() const;
    // With cufftXtExec, and then check().
    void run(cufftHandle plan) const;

private:
    CufftJob job_;
    int direction_;
    // Where each real number is.
    std::vector<size_t> input_places_;
    std::vector<size_t> output_places_;
    Values given_;
    std::shared_ptr<Array> input_;
    std::shared_ptr<Array> output_;
};

// On the CUDA context and the stream that a plan has by default.
gpuship::Context open_like_cufft();

}  // namespace testing

// The rest of the arguments are words that gpu_last_error() must have.
#define CHECK_CUFFT(call, code, ...)                       \
    do {                                                   \
        CHECK((call) == CUFFT_##code);                     \
        CHECK_SAYS(gpu_last_error_message(), __VA_ARGS__); \
    } while (false)
#define REQUIRE_CUFFT(...) \
    REQUIRE_MESSAGE((__VA_ARGS__) == CUFFT_SUCCESS, std::string(gpu_last_error_message()))
