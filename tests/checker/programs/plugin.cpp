// A library that links to the driver, as a Python extension would. Neither is in the global scope.
#include <cuda.h>

extern "C" CUresult unmap(CUgraphicsResource resource) { return cuGraphicsUnmapResources(1, &resource, nullptr); }
