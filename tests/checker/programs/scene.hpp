#pragma once

#include <map>
#include <string>

#include "support/render_target.hpp"

// Each scenario is a program with a mistake, and without it unless `wrong`. scenarios.txt says what must be found.
namespace glferry::test {

inline constexpr int side = 64;
inline constexpr int words = side * side;
inline constexpr std::size_t bytes = words * sizeof(Word);
inline constexpr int frames = 8;

class Scene {
 public:
  [[nodiscard]] static GLuint buffer(std::size_t size = bytes);
  [[nodiscard]] static GLuint texture(GLenum format = GL_RGBA8);
  /// As points, from a vertex array.
  void draw(GLuint buffer) const;
  static void swap();

  std::unique_ptr<GlContext> context = GlContext::create();
  RenderTarget target{1, 1};

 private:
  struct Attached {
    explicit Attached(const RenderTarget& to) { to.attach(GL_COLOR_ATTACHMENT0, texture()); }
  } attached_{target};
  Program points_{"layout(location = 0) in vec4 place; void main() { gl_Position = place; }",
                  "out vec4 colour; void main() { colour = vec4(1); }"};
};

using Scenario = void (*)(Scene& scene, bool wrong);
bool add_scenario(const char* name, Scenario scenario) noexcept;

/// Ends the program with status 3 unless a call that has to work did.
void must(int result);

}  // namespace glferry::test

#define SCENARIO(name)                                 \
  void name(Scene& scene, bool wrong);                 \
  const bool name##_added = add_scenario(#name, name); \
  void name([[maybe_unused]] Scene& scene, [[maybe_unused]] bool wrong)
