#include <clpack/clpack.h>

const char* clpack_version() { return CLPACK_VERSION; }
