#pragma once

// A kernel that writes the square of each thread's number.
inline constexpr const char* squares_ptx = R"(
.version 7.0
.target sm_75
.address_size 64
.visible .entry squares(.param .u64 out) {
    .reg .b32 %number;
    .reg .b64 %place, %offset;
    ld.param.u64 %place, [out];
    mov.u32 %number, %tid.x;
    mul.wide.u32 %offset, %number, 4;
    add.s64 %place, %place, %offset;
    mul.lo.u32 %number, %number, %number;
    st.u32 [%place], %number;
    ret;
})";
