#include "direct_conv.hpp"

#include <cudnn.h>

namespace bench {
namespace {

using Descriptor = cudnnBackendDescriptor_t;
using Four = std::array<int64_t, 4>;

struct Attribute {
    cudnnBackendAttributeName_t name;
    cudnnBackendAttributeType_t type;
    const void* values;
    int64_t count = 1;
};

Descriptor blank(cudnnBackendDescriptorType_t type) {
    Descriptor descriptor = nullptr;
    must(cudnnBackendCreateDescriptor(type, &descriptor));
    return descriptor;
}

// Null if cuDNN cannot do it.
Descriptor make(cudnnBackendDescriptorType_t type, std::initializer_list<Attribute> attributes) {
    Descriptor descriptor = blank(type);
    for (const Attribute& attribute : attributes) {
        must(cudnnBackendSetAttribute(descriptor, attribute.name, attribute.type, attribute.count,
                                      attribute.values));
    }
    return cudnnBackendFinalize(descriptor) == CUDNN_STATUS_SUCCESS ? descriptor : nullptr;
}

constexpr cudnnDataType_t single = CUDNN_DATA_FLOAT;
constexpr cudnnBackendAttributeType_t child = CUDNN_TYPE_BACKEND_DESCRIPTOR;

Descriptor tensor(int64_t id, const Four& extents) {
    const Four strides = {extents[1] * extents[2] * extents[3], extents[2] * extents[3], extents[3],
                          1};
    const int64_t alignment = 16;
    return make(CUDNN_BACKEND_TENSOR_DESCRIPTOR,
                {{CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, &single},
                 {CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, extents.data(), 4},
                 {CUDNN_ATTR_TENSOR_STRIDES, CUDNN_TYPE_INT64, strides.data(), 4},
                 {CUDNN_ATTR_TENSOR_UNIQUE_ID, CUDNN_TYPE_INT64, &id},
                 {CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, CUDNN_TYPE_INT64, &alignment}});
}

Descriptor make_graph(const gpu_conv_desc& desc, cudnnHandle_t handle) {
    std::array<int64_t, 2> lengths{};
    gpuship::check(gpu_conv_output_lengths(&desc, lengths.data()));
    Descriptor x =
        tensor(0, {desc.max_batch, desc.input_channels, desc.lengths[0], desc.lengths[1]});
    Descriptor w = tensor(1, {desc.output_channels, desc.input_channels, desc.kernel_lengths[0],
                              desc.kernel_lengths[1]});
    Descriptor y = tensor(2, {desc.max_batch, desc.output_channels, lengths[0], lengths[1]});
    const cudnnConvolutionMode_t mode = CUDNN_CROSS_CORRELATION;
    const int64_t rank = 2;
    const std::array<int64_t, 2> ones = {1, 1};
    Descriptor settings =
        make(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR,
             {{CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, &single},
              {CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, &mode},
              {CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, CUDNN_TYPE_INT64, &rank},
              {CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, CUDNN_TYPE_INT64, desc.pad_before, 2},
              {CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, CUDNN_TYPE_INT64, desc.pad_after, 2},
              {CUDNN_ATTR_CONVOLUTION_DILATIONS, CUDNN_TYPE_INT64, ones.data(), 2},
              {CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, CUDNN_TYPE_INT64, ones.data(), 2}});
    const float alpha = 1;
    const float beta = 0;
    Descriptor operation =
        make(CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR,
             {{CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X, child, &x},
              {CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W, child, &w},
              {CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y, child, &y},
              {CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC, child, &settings},
              {CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA, CUDNN_TYPE_FLOAT, &alpha},
              {CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA, CUDNN_TYPE_FLOAT, &beta}});
    return make(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR,
                {{CUDNN_ATTR_OPERATIONGRAPH_OPS, child, &operation},
                 {CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, &handle}});
}

bool has_note(Descriptor engine, cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
              int note) {
    std::array<int, 32> notes{};
    int64_t count = 0;
    must(cudnnBackendGetAttribute(engine, name, type, notes.size(), &count, notes.data()));
    return std::count(notes.begin(), notes.begin() + count, note) > 0;
}

Descriptor first_plan(Descriptor graph, cudnnHandle_t handle) {
    const cudnnBackendHeurMode_t mode = CUDNN_HEUR_MODE_A;
    Descriptor heuristics = make(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR,
                                 {{CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, child, &graph},
                                  {CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, &mode}});
    std::vector<Descriptor> choices(100);
    std::ranges::generate(choices, [] { return blank(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR); });
    int64_t count = 0;
    must(cudnnBackendGetAttribute(heuristics, CUDNN_ATTR_ENGINEHEUR_RESULTS, child,
                                  std::ssize(choices), &count, choices.data()));
    choices.resize(std::min(choices.size(), static_cast<size_t>(count)));
    for (Descriptor choice : choices) {
        Descriptor engine = blank(CUDNN_BACKEND_ENGINE_DESCRIPTOR);
        must(cudnnBackendGetAttribute(choice, CUDNN_ATTR_ENGINECFG_ENGINE, child, 1, &count,
                                      &engine));
        if (has_note(engine, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE,
                     CUDNN_NUMERICAL_NOTE_TENSOR_CORE) ||
            has_note(engine, CUDNN_ATTR_ENGINE_BEHAVIOR_NOTE, CUDNN_TYPE_BEHAVIOR_NOTE,
                     CUDNN_BEHAVIOR_NOTE_RUNTIME_COMPILATION)) {
            continue;
        }
        if (Descriptor plan = make(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR,
                                   {{CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, &handle},
                                    {CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, child, &choice}})) {
            return plan;
        }
    }
    throw std::runtime_error("cuDNN recommends no engine");
}

}  // namespace

Action direct_conv(const gpu_conv_desc& desc, cudaStream_t stream, void* input, void* weights,
                   void* output) {
    cudnnHandle_t handle = nullptr;
    must(cudnnCreate(&handle));
    must(cudnnSetStream(handle, stream));
    Descriptor plan = first_plan(make_graph(desc, handle), handle);
    size_t bytes = 0;
    int64_t count = 0;
    must(cudnnBackendGetAttribute(plan, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64,
                                  1, &count, &bytes));
    void* workspace = nullptr;
    must(cudaMalloc(&workspace, bytes));
    const std::array<int64_t, 3> ids = {0, 1, 2};
    const std::array pointers = {input, weights, output};
    Descriptor pack =
        make(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR,
             {{CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, CUDNN_TYPE_INT64, ids.data(), 3},
              {CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, pointers.data(), 3},
              {CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, &workspace}});
    return [=] { must(cudnnBackendExecute(handle, plan, pack)); };
}

}  // namespace bench
