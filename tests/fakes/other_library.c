/* Any of the libraries that only applications call. It gives its version in each of their ways, and
 * has the stamps by which the real files tell their generation and the name of NVRTC's other part.
 */
#define TEXT_OF(value) #value
#define EXPANDED_TEXT_OF(value) TEXT_OF(value)

static const int version[] = {FAKE_MAJOR, FAKE_MINOR, FAKE_PATCH};

#define GET_PROPERTY(name)           \
    int name(int type, int* value) { \
        *value = version[type];      \
        return 0;                    \
    }
#define GET_PAIR(name)                 \
    int name(int* major, int* minor) { \
        *major = version[0];           \
        *minor = version[1];           \
        return 0;                      \
    }

#ifdef FAKE_PART
/* A part of NPP has none of the others' functions. */
int FAKE_PART(int number) { return number + version[0]; }
#else
GET_PROPERTY(curandGetProperty)
GET_PROPERTY(cusolverGetProperty)
GET_PROPERTY(cusparseGetProperty)
GET_PROPERTY(nvjpegGetProperty)
GET_PAIR(nvrtcVersion)
GET_PAIR(nvJitLinkVersion)

const int* nppGetLibVersion(void) { return version; }

const char* fake_names(void) {
    return "nvrtc-builtins64_" EXPANDED_TEXT_OF(FAKE_MAJOR) EXPANDED_TEXT_OF(FAKE_MINOR) ".dll "
           "libnvrtc-builtins.so." EXPANDED_TEXT_OF(FAKE_MAJOR) "." EXPANDED_TEXT_OF(FAKE_MINOR) ".";
}
#endif

#ifdef _MSC_VER
#pragma section(".nv_fatb", read)
__declspec(allocate(".nv_fatb"))
#elif defined(_WIN32)
__attribute__((section(".nv_fatb")))
#else
__attribute__((section(".nv_fatbin")))
#endif
    const
    char fake_gpu_code[] = "Cuda compilation tools, release " EXPANDED_TEXT_OF(FAKE_CUDA) ".0, V0";

#ifdef FAKE_IMPORT
int FAKE_IMPORT(void);
int fake_use_import(void) { return FAKE_IMPORT(); }
#endif
