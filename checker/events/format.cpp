// The one copy of fmt's formatter, so that other sources need only its light header.
#define FMT_HEADER_ONLY
// No text here is localised, and locales would double the interceptor's size.
#define FMT_STATIC_THOUSANDS_SEPARATOR ','
#include <fmt/format.h>

[[gnu::used]] static const auto formatter =
    static_cast<std::string (*)(fmt::string_view, fmt::format_args)>(&fmt::vformat);
