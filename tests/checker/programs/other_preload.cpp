// Another tool, which wraps a function in both of the usual ways and says what it saw.
#include <cuda.h>
#include <dlfcn.h>

#include <cstdio>

namespace {

CUresult count_and_forward(const char* name, void* library, unsigned count, CUgraphicsResource* resources,
                           CUstream stream) {
  std::puts(name);
  return reinterpret_cast<decltype(&cuGraphicsMapResources)>(dlsym(library, name))(count, resources, stream);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" CUresult cuGraphicsMapResources(unsigned count, CUgraphicsResource* resources, CUstream stream) {
  return count_and_forward(__func__, RTLD_NEXT, count, resources, stream);
}

extern "C" CUresult cuGraphicsUnmapResources(unsigned count, CUgraphicsResource* resources, CUstream stream) {
  return count_and_forward(__func__, dlopen("libcuda.so.1", RTLD_NOW), count, resources, stream);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
