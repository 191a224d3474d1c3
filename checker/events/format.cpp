// The one copy of fmt's functions, so that other sources need only its light header.
#include <fmt/format-inl.h>
