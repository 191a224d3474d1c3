#pragma once

#include <string>

#include "gl_context.hpp"
#include "pattern.hpp"

namespace glferry::test {

class Program {
 public:
  /// Each source gets the version line and `pattern`.
  explicit Program(const std::string& compute);
  Program(const std::string& vertex, const std::string& fragment);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program() { glDeleteProgram(name_); }

  void use() const { glUseProgram(name_); }

 private:
  void attach(GLenum stage, const std::string& source) const;
  void link() const;

  GLuint name_ = glCreateProgram();
};

/// A buffer that the test owns, as an engine would.
class EngineBuffer {
 public:
  explicit EngineBuffer(const Words& words);
  EngineBuffer(const EngineBuffer&) = delete;
  EngineBuffer& operator=(const EngineBuffer&) = delete;
  ~EngineBuffer() { glDeleteBuffers(1, &name); }

  void specify(const Words& words) const;
  [[nodiscard]] Words read() const;

  GLuint name = 0;
};

/// Writes and checks the pattern with shaders, and never makes the CPU wait until `wrong_words`.
class GlWork {
 public:
  GlWork();

  void fill(GLuint buffer, std::size_t count, Word seed) const;
  void check(GLuint buffer, std::size_t count, Word seed) const;
  void check_texture(GLuint r32ui, int width, int height, Word seed) const;
  [[nodiscard]] Word wrong_words() const;

 private:
  void dispatch(const Program& program, std::size_t count, Word seed) const;

  Program fill_;
  Program check_;
  Program check_texture_;
  EngineBuffer wrong_{Words{0}};
};

}  // namespace glferry::test
