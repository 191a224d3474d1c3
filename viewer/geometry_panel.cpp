#include "orbit_camera.hpp"
#include "panel.hpp"

namespace glferry::viewer {
namespace {

// It fetches its own vertices, so that a bad index or position drops its primitive and nothing else.
constexpr const char* vertex = R"(
layout(std430, binding = 0) readonly buffer Positions { float positions[]; };
layout(std430, binding = 1) readonly buffer Colours { float colours[]; };
layout(std430, binding = 2) readonly buffer Indices { uint indices[]; };
layout(location = 0) uniform uvec4 counts;  // vertices, dimensions, corners, colour channels
layout(location = 1) uniform vec4 sphere;
layout(location = 2) uniform mat3 axes;
layout(location = 5) uniform vec4 lens;     // focal lengths, distance, point size
layout(location = 6) uniform vec4 plain;    // a colour, and the scale of the vertices' own
out vec3 tint;
out vec3 seen;

uint index_at(uint corner) { return counts.z == 1u ? corner : indices[corner]; }
vec3 position_of(uint i) { i *= counts.y; return vec3(positions[i], positions[i + 1u], counts.y == 3u ? positions[i + 2u] : 0); }
bool is_drawn(uint i) {
  if (i >= counts.x) return false;
  vec3 p = position_of(i);
  return is_finite(p.x) && is_finite(p.y) && is_finite(p.z);
}

void main() {
  gl_Position = vec4(2, 2, 2, 1);
  gl_PointSize = lens.w;
  tint = plain.rgb;
  seen = vec3(0);
  uint first = gl_VertexID - gl_VertexID % counts.z;
  for (uint corner = 0u; corner < counts.z; ++corner) if (!is_drawn(index_at(first + corner))) return;

  uint i = index_at(gl_VertexID), at = i * counts.w;
  if (counts.w == 1u) tint = mapped(colours[i]);
  if (counts.w > 1u) tint = vec3(colours[at], colours[at + 1u], colours[at + 2u]) * plain.a;
  seen = ((position_of(i) - sphere.xyz) / sphere.w) * axes - vec3(0, 0, lens.z);
  gl_Position = vec4(seen.xy * lens.xy, -seen.z - 0.02 * lens.z, -seen.z);
})";

constexpr const char* fragment = R"(
layout(location = 0) uniform uvec4 counts;
layout(location = 5) uniform vec4 lens;
in vec3 tint;
in vec3 seen;
out vec4 colour;
void main() {
  float light = 1;
  if (counts.z == 3u) {
    vec3 normal = normalize(cross(dFdx(seen), dFdy(seen)));
    light = 0.3 + 0.75 * abs(dot(normal, normalize(vec3(0.35, 0.6, 0.7))));
  } else if (counts.z == 1u && lens.w > 3 && length(gl_PointCoord - 0.5) > 0.5) {
    discard;
  }
  colour = vec4(tint * light, 1);
})";

class GeometryPanel final : public Panel {
 public:
  GeometryPanel(std::string name, GlReceiver receiver, Toolkit& tools)
      : Panel(std::move(name), std::move(receiver), tools) {
    if (tools.geometry_program == 0)
      tools.geometry_program = create_program(Toolkit::colour_map_glsl() + vertex, fragment);
  }

  void drag(Point by, bool left_button) override {
    const Point share{by.x / std::max(rect.height, 1.0F), by.y / std::max(rect.height, 1.0F)};
    left_button ? camera_.turn(share) : camera_.pan(share);
  }

  void zoom(float factor) override { camera_.approach(factor); }
  void reset_view() override { camera_ = {}; }

 private:
  bool bind(const IncomingGlFrame& frame) override {
    vertices_ = frame.count(positions_object) / static_cast<std::size_t>(frame.value<Look>().dimensions);
    indices_ = frame.count(indices_object);
    for (const GLuint object : {positions_object, colours_object, indices_object})
      glBindBufferBase(GL_SHADER_STORAGE_BUFFER, object, frame.gl_name(object));
    return vertices_ != 0;
  }

  void measure_frame(const Look& look) override {
    statistics_.measure_geometry(tools_.measuring_program, vertices_, look.dimensions, look.channels == 1);
  }

  void draw_frame(const Look& look) override {
    OrbitCamera::Vector low{};
    OrbitCamera::Vector high{};
    for (int axis = 0; axis < 3; ++axis) {
      const auto bounds = statistics_.result().bounds(axis);
      if (!bounds) return;
      low.at(axis) = (*bounds)[0];
      high.at(axis) = (*bounds)[1];
    }
    camera_.frame(low, high, look.dimensions == 2);

    const float shorter = std::min(rect.width, rect.height) * OrbitCamera::focal_length;
    glUseProgram(tools_.geometry_program);
    tools_.use_colour_map(look);
    glUniform4ui(0, static_cast<GLuint>(vertices_), look.dimensions, look.corners, look.channels);
    glUniform4f(1, camera_.centre[0], camera_.centre[1], camera_.centre[2], camera_.radius);
    glUniformMatrix3fv(2, 1, GL_FALSE, camera_.axes().front().data());
    glUniform4f(5, shorter / rect.width, shorter / rect.height, camera_.distance, look.point_size * scale);
    glUniform4f(6, look.colour.x, look.colour.y, look.colour.z, look.colour_scale);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_PROGRAM_POINT_SIZE);
    constexpr std::array<GLenum, 3> modes{GL_POINTS, GL_LINES, GL_TRIANGLES};
    glDrawArrays(modes.at(look.corners - 1), 0, static_cast<GLsizei>(look.corners == 1 ? vertices_ : indices_));
    glDisable(GL_DEPTH_TEST);
  }

  OrbitCamera camera_;
  std::size_t vertices_ = 0;
  std::size_t indices_ = 0;
};

}  // namespace

std::unique_ptr<Panel> create_geometry_panel(std::string name, GlReceiver receiver, Toolkit& tools) {
  return std::make_unique<GeometryPanel>(std::move(name), std::move(receiver), tools);
}

}  // namespace glferry::viewer
