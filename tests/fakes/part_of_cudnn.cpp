// Each real part exports the functions that it holds. Here they are only looked for, never called.
extern "C" {
#ifdef FAKE_ADVANCED
void cudnnAdvVersionCheck() {}
#else
void cudnnGetProperty() {}
void cudnnCreate() {}
void cudnnDestroy() {}
#endif
}
