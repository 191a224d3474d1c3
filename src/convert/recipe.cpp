#include "convert/recipe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "convert/arrays.hpp"
#include "convert/colour_maps.hpp"
#include "convert/pixel.hpp"
#include "support/failure.hpp"

namespace glferry::detail {
namespace {

/// How one end of a conversion stores numbers.
struct Form {
  DataType type;
  int channels;
  double one = 1;  ///< The stored number that means 1.
  double alpha_one = 1;
  bool packed_integers = false;
};

bool is_integer(DataType type) { return type <= DataType::i32 || type == DataType::i64; }
bool is_float(DataType type) { return !is_integer(type) && type != DataType::boolean; }
bool is_signed_integer(DataType type) {
  return type == DataType::i8 || type == DataType::i16 || type == DataType::i32 || type == DataType::i64;
}
bool is_wide(DataType type) { return type == DataType::u32 || type == DataType::i32 || element_bytes(type) == 8; }

double largest_integer(DataType type) {
  return std::ldexp(1.0, (8 * element_bytes(type)) - (is_signed_integer(type) ? 1 : 0)) - 1;
}

Form array_form(DataType type, int channels, bool scaled) {
  const double one = scaled && is_integer(type) && !is_wide(type) ? largest_integer(type) : 1;
  return {type, channels, one, one};
}

Form texture_form(const FormatInfo& info) {
  if (info.encoding == Encoding::rgb10_a2) return {DataType::u16, 4, 1023, 3, true};
  if (info.encoding == Encoding::r11f_g11f_b10f) return {DataType::f16, 3};
  return array_form(static_cast<DataType>(info.scalar), info.scalars, info.encoding != Encoding::integer);
}

Failure bad_option(const std::string& cause, const char* fix) { return {ErrorCode::invalid_argument, cause, fix}; }

void check_value_range(const std::optional<ValueRange>& range) {
  if (!range || range->automatic ||
      (std::isfinite(range->low) && std::isfinite(range->high) && range->low != range->high))
    return;
  throw bad_option(fmt::format("The value range is {} to {}.", range->low, range->high),
                   "Give two different finite numbers, or auto_range.");
}

void check_can_adjust(const FormatInfo& info, bool adjusts) {
  if (!adjusts || info.encoding != Encoding::integer) return;
  throw bad_option(fmt::format("Its format is {}, whose integers take no range, curve or video.", info.name),
                   "Leave those options out, or use a normalised or float format.");
}

Recipe between(Route route, const Form& source, const Form& target, bool adjusts) {
  Recipe recipe;
  Job& job = recipe.job;
  job.route = route;
  job.source_type = source.type;
  job.target_type = target.type;
  job.source_channels = source.channels;
  job.target_channels = target.channels;
  job.keeps_bits = !adjusts && source.type == target.type && source.one == target.one;
  job.maps_source = source.one != 1;
  job.clamps_snorm = job.maps_source && is_signed_integer(source.type);
  job.clears_nan = is_float(source.type) && !is_float(target.type);
  job.maps_target = target.one != 1;

  Constants<double>& numbers = recipe.numbers;
  recipe.source_range = ValueRange{0, source.one};
  numbers.source_alpha_scale = 1 / source.alpha_one;
  numbers.target_scale = target.one;
  numbers.target_alpha_scale = target.alpha_one;
  if (is_integer(target.type)) {
    numbers.highest = target.packed_integers ? target.one : largest_integer(target.type);
    numbers.highest_alpha = target.packed_integers ? target.alpha_one : numbers.highest;
    // GL's signed normalised values stop one short of the type's lowest.
    if (is_signed_integer(target.type))
      numbers.lowest = target.one != 1 && route != Route::image_to_array ? -numbers.highest : -numbers.highest - 1;
  }
  const bool converts_wide = !job.keeps_bits && (is_wide(source.type) || is_wide(target.type));
  recipe.needs_doubles = converts_wide || element_bytes(source.type) == 8 || (adjusts && target.type == DataType::f32);
  return recipe;
}

void set_constant_texels(Recipe& recipe, Float4 nan_colour) {
  Quad<double> values{{{nan_colour.x}, {nan_colour.y}, {nan_colour.z}, {nan_colour.w, 1}}};
  Quad<std::uint64_t> bits{};
  encode_target(recipe.job, recipe.numbers, 4, values, bits);
  for (int channel = 0; channel < 4; ++channel)
    recipe.job.nan_colour[channel] = static_cast<std::uint32_t>(bits.at[channel][0]);
  recipe.job.opaque = static_cast<std::uint32_t>(bits.at[3][1]);
}

void check_options(const ToTexture& options, int source_channels, const FormatInfo& info, int texture_channels) {
  check_value_range(options.range);
  if (!(std::abs(options.exposure) <= 100))
    throw bad_option(fmt::format("The exposure is {}.", options.exposure), "Give it in stops, from -100 to 100.");
  if (options.tone_map > ToneMap::aces || options.colour_map > ColourMap::coolwarm)
    throw bad_option("The tone or colour map is not one that glferry names.",
                     "Use the names in glferry::ToneMap and glferry::ColourMap.");
  const bool mapped = options.colour_map != ColourMap::none;
  if (mapped && source_channels != 1)
    throw bad_option(fmt::format("A colour map needs one channel, and the source has {}.", source_channels),
                     "Crop the channel axis, or leave the map out.");
  if (mapped && options.encode_srgb)
    throw bad_option("A colour map's colours are sRGB-encoded already.", "Leave encode_srgb out.");
  if (const int colours = mapped ? 3 : std::min(source_channels, 3); colours > texture_channels) {
    throw Failure(ErrorCode::type_mismatch,
                  fmt::format("Its format is {}, which has no room for {} channels.", info.name, colours),
                  "Use a format with more channels, or crop the channel axis.");
  }
}

Recipe to_texture_recipe(Route route, DataType type, int channels, Format format, const ToTexture& options) {
  const FormatInfo& info = format_info(format);
  const Form target = texture_form(info);
  check_options(options, channels, info, target.channels);
  const bool for_display = options.tone_map != ToneMap::none || options.colour_map != ColourMap::none;
  const bool adjusts =
      route == Route::video_to_image || options.range || options.exposure != 0 || for_display || options.encode_srgb;
  check_can_adjust(info, adjusts);

  Recipe recipe = between(route, array_form(type, channels, info.encoding != Encoding::integer), target, adjusts);
  Job& job = recipe.job;
  if (options.range) {
    recipe.source_range = *options.range;
    job.maps_source = true;
    job.clamps_snorm = false;
  }
  job.exposes = options.exposure != 0;
  recipe.numbers.exposure = std::exp2(options.exposure);
  job.tone_map = options.tone_map;
  job.encodes_srgb = options.encode_srgb;
  job.colour_mapped = options.colour_map != ColourMap::none;
  std::memcpy(recipe.numbers.colour_map, terms_of(options.colour_map), sizeof(ColourMapTerms));
  job.clears_nan = job.clears_nan || (is_float(type) && for_display);
  job.paints_nan = info.encoding != Encoding::integer;
  // A colour map's polynomial loses a few bits in floats.
  recipe.needs_doubles =
      recipe.needs_doubles || (job.colour_mapped && element_bytes(target.type) > 1 && !target.packed_integers);
  set_constant_texels(recipe, options.nan_colour);
  return recipe;
}

}  // namespace

Recipe array_to_texture_recipe(DataType type, int channels, Format format, const ToTexture& options) {
  return to_texture_recipe(Route::array_to_image, type, channels, format, options);
}

Recipe video_to_texture_recipe(const VideoFrame& video, Format format, const ToTexture& options) {
  if (options.bgr || (options.range && options.range->automatic))
    throw bad_option("Video has no channel order, and no range to find.", "Leave bgr and auto_range out.");
  Recipe recipe = to_texture_recipe(Route::video_to_image, DataType::f32, 3, format, options);

  // The weights of red and blue in luma, in the order of `VideoMatrix`.
  constexpr std::array<std::array<double, 2>, 3> weights{{{0.299, 0.114}, {0.2126, 0.0722}, {0.2627, 0.0593}}};
  const auto [red, blue] = weights.at(static_cast<std::size_t>(video.matrix));
  const bool deep = video.format == VideoFormat::p010;
  const bool limited = video.range == VideoRange::limited;
  const double step = deep ? 256 : 1;  // One 8-bit code.
  const double full_span = deep ? 1023 * 64 : 255;
  const double chroma_span = limited ? 224 * step : full_span;

  Constants<double>& numbers = recipe.numbers;
  numbers.luma_offset = limited ? 16 * step : 0;
  numbers.luma_scale = 1 / (limited ? 219 * step : full_span);
  numbers.chroma_centre = 128 * step;
  numbers.red_from_v = 2 * (1 - red) / chroma_span;
  numbers.blue_from_u = 2 * (1 - blue) / chroma_span;
  numbers.green_from_u = -blue * numbers.blue_from_u / (1 - red - blue);
  numbers.green_from_v = -red * numbers.red_from_v / (1 - red - blue);
  return recipe;
}

Recipe texture_to_array_recipe(Format format, DataType type, int channels, const ToArray& options) {
  const FormatInfo& info = format_info(format);
  Form source = texture_form(info);
  const bool adjusts = options.range || options.decode_srgb || options.linear_depth;
  check_can_adjust(info, adjusts);
  check_value_range(options.range);
  if (options.range && options.range->automatic)
    throw bad_option("An array that is being written has no range to find.", "Give the range's two ends.");
  if (channels > source.channels) {
    throw Failure(ErrorCode::type_mismatch,
                  fmt::format("Its format is {}, and the array has {} channels.", info.name, channels),
                  "Give the array no more channels than the texture has.");
  }
  source.channels = channels;

  Recipe recipe =
      between(Route::image_to_array, source, array_form(type, channels, info.encoding != Encoding::integer), adjusts);
  Job& job = recipe.job;
  Constants<double>& numbers = recipe.numbers;
  job.decodes_srgb = options.decode_srgb;
  if (const auto& planes = options.linear_depth) {
    const bool positive = planes->near_plane > 0 && planes->far_plane > 0;
    if (!positive || planes->near_plane == planes->far_plane) {
      throw bad_option(fmt::format("The near and far planes are {} and {}.", planes->near_plane, planes->far_plane),
                       "Give two different distances above 0.");
    }
    job.linear_depth = true;
    numbers.inverse_near = 1 / planes->near_plane;
    numbers.inverse_far = 1 / planes->far_plane;
    numbers.target_scale = 1;  // A distance is no fraction of the type's range.
  }
  if (options.range) {
    job.maps_target = true;
    numbers.target_scale = options.range->high - options.range->low;
    numbers.target_offset = options.range->low;
    // An offset cancels digits, which a 16-bit float near zero would show.
    recipe.needs_doubles = recipe.needs_doubles || element_bytes(type) > 1;
  }
  return recipe;
}

Recipe plain_recipe(DataType source, DataType target) {
  return between(Route::array_to_array, {source, 1}, {target, 1}, false);
}

template <class Value>
Numbers<Value> numbers_of(const Recipe& recipe) {
  constexpr std::size_t count = sizeof(Constants<double>) / sizeof(double);
  std::array<Value, count> narrowed{};
  std::ranges::transform(std::bit_cast<std::array<double, count>>(recipe.numbers), narrowed.begin(),
                         [](double value) { return static_cast<Value>(value); });
  return {std::bit_cast<Constants<Value>>(narrowed),
          Mapping<Value>::between(recipe.source_range.low, recipe.source_range.high)};
}

template Numbers<float> numbers_of(const Recipe& recipe);
template Numbers<double> numbers_of(const Recipe& recipe);

}  // namespace glferry::detail
