// Symbols that Microsoft's compiler refers to on its own account. The functions have register
// conventions that C++ cannot express.

extern "C" {

// Every object that uses floating point refers to this. Nothing reads it.
int _fltused = 1;

// Touches each page of a new frame of RAX bytes in turn, so that the stack's guard page is never
// skipped. It leaves RSP and the argument registers alone, exactly as libgcc's probe does.
[[gnu::naked]] void __chkstk() { asm("jmp ___chkstk_ms"); }

// Code built with /guard:cf makes its indirect calls through the two pointers below. Windows points
// them at its checks only in an image linked for Control Flow Guard, which GCC's code cannot be.
// Any other image, MSVC's included, keeps these defaults.
[[gnu::naked]] static void accept_target_in_rcx() { asm("ret"); }

[[gnu::naked]] static void call_target_in_rax() { asm("jmp *%rax"); }

extern void (*const __guard_check_icall_fptr)() = accept_target_in_rcx;
extern void (*const __guard_dispatch_icall_fptr)() = call_target_in_rax;

}  // extern "C"
