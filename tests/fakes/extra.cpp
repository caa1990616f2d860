// A library that stands for zlib: a dependency that is not NVIDIA's and may be absent.
extern "C" int fake_extra_marker() { return 1; }
