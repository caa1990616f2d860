#include <nvjpeg.h>

#include "common.hpp"

int main() {
    constexpr int side = 128;
    constexpr size_t bytes = size_t{3} * side * side;
    nvjpegHandle_t handle = nullptr;
    CHECK(nvjpegCreateSimple(&handle));
    nvjpegEncoderState_t encoder = nullptr;
    nvjpegEncoderParams_t settings = nullptr;
    CHECK(nvjpegEncoderStateCreate(handle, &encoder, nullptr));
    CHECK(nvjpegEncoderParamsCreate(handle, &settings, nullptr));
    CHECK(nvjpegEncoderParamsSetSamplingFactors(settings, NVJPEG_CSS_444, nullptr));
    nvjpegImage_t image{};
    image.channel[0] = upload(pattern<unsigned char>(bytes, 255));
    image.pitch[0] = size_t{3} * side;
    CHECK(nvjpegEncodeImage(handle, encoder, settings, &image, NVJPEG_INPUT_RGBI, side, side,
                            nullptr));
    size_t size = 0;
    CHECK(nvjpegEncodeRetrieveBitstream(handle, encoder, nullptr, &size, nullptr));
    std::vector<unsigned char> file(size);
    CHECK(nvjpegEncodeRetrieveBitstream(handle, encoder, file.data(), &size, nullptr));
    CHECK(cudaDeviceSynchronize());
    show("encoded", file);

    nvjpegJpegState_t decoder = nullptr;
    CHECK(nvjpegJpegStateCreate(handle, &decoder));
    image.channel[0] = upload(std::vector<unsigned char>(bytes));
    CHECK(nvjpegDecode(handle, decoder, file.data(), size, NVJPEG_OUTPUT_RGBI, &image, nullptr));
    show("decoded", download(image.channel[0], bytes));
}
