#include <curand.h>

#include "common.hpp"

int main() {
    std::vector<float> numbers(4096);
    curandGenerator_t generator = nullptr;
    // This kind needs no card.
    CHECK(curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10));
    CHECK(curandGenerateUniform(generator, numbers.data(), numbers.size()));
    CHECK(curandDestroyGenerator(generator));
    show("on the host", numbers);

    CHECK(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT));
    CHECK(curandSetPseudoRandomGeneratorSeed(generator, 7));
    float* output = upload(std::vector<float>(numbers.size()));
    CHECK(curandGenerateNormal(generator, output, numbers.size(), 0.5F, 2.0F));
    show("on the card", download(output, numbers.size()));
    CHECK(curandDestroyGenerator(generator));
}
