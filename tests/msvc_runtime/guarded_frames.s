# Frames whose exception handler is __GSHandlerCheck, which Microsoft's compiler emits and Clang
# does not. Each is a GuardedFrame: RCX is the callback and RDX the damage. None checks its cookie
# on return, so only the handler can notice.

    .intel_syntax noprefix

    .macro begin name
    .text
    .globl \name
    .seh_proc \name
\name:
    .seh_handler __GSHandlerCheck, @unwind, @except
    .endm

    .macro store_cookie_and_call frame_pointer, slot
    xor rdx, [rip + __security_cookie]
    xor rdx, \frame_pointer
    mov [\slot], rdx
    call rcx
    nop                         # A return address must not look like the start of the epilogue.
    .endm

    .macro finish handler_data:vararg
    ret
    .seh_handlerdata
    .long \handler_data
    .text
    .seh_endproc
    .endm

# The only kind in cudart 12.9.
    begin plain_frame
    sub rsp, 56
    .seh_stackalloc 56
    .seh_endprologue
    store_cookie_and_call rsp, rsp+40
    add rsp, 56
    finish 40

# As in a function that calls alloca.
    begin frame_with_pointer
    push rbp
    .seh_pushreg rbp
    sub rsp, 64
    .seh_stackalloc 64
    lea rbp, [rsp + 32]
    .seh_setframe rbp, 32
    .seh_endprologue
    sub rsp, 256
    store_cookie_and_call rbp, rbp+16
    lea rsp, [rbp + 32]
    pop rbp
    finish 48

# As in a function with locals aligned to 64 bytes.
    begin realigned_frame
    sub rsp, 168
    .seh_stackalloc 168
    .seh_endprologue
    lea rax, [rsp + 96]
    and rax, -64
    store_cookie_and_call rsp, rax+8
    add rsp, 168
    finish 8+4, 96, 64
