#include <array>
#include <limits>
#include <span>

#include "support/fixture.hpp"
#include "support/render_target.hpp"
#include "support/texels.hpp"

namespace glferry::test {
namespace {

TEST_P(Conformance, ALargeBufferOfOddSizeStartsAsZerosAndMovesInParts) {
  constexpr std::size_t words = 3'333'333;
  Buffer<Word> buffer(ferry(), words + 2);
  EXPECT_TRUE(buffer.download() == Words(words + 2));
  Words expected = pattern_words(words, 5);
  buffer.upload(expected, 1);
  expected.insert(expected.begin(), 0);
  expected.push_back(0);
  EXPECT_TRUE(buffer.download() == expected);
}

TEST_P(Conformance, BuffersCrossBothWaysAtRandomSizes) {
  Random random(1);
  for (Word seed = 0; seed < 40; ++seed) {
    const auto count = static_cast<std::size_t>(seed == 0 ? 3'000'001 : between(random, 1, 1 << (1 + (seed % 20))));
    Buffer<Word> buffer(ferry(), count);
    EXPECT_EQ(buffer.transport(), GetParam().transport);
    ferry().with_cuda(overwrite(buffer), [&](Span<Word> words) {
      EXPECT_EQ(reinterpret_cast<std::uintptr_t>(words.data()) % 256, 0);
      fill(words, seed);
    });
    gl().check(buffer.gl_name(), count, seed);

    const DeviceWords seen(ferry(), count);
    gl().fill(buffer.gl_name(), count, seed + 100);
    ferry().with_cuda(read(buffer), [&](Span<const Word> words) { copy(words, seen.on()); });
    EXPECT_TRUE(seen.read() == pattern_words(count, seed + 100));
  }
}

TEST_P(Conformance, NewObjectsAreZeroInMemoryThatWasUsed) {
  for (const std::size_t count : {5000, 5001, 5000}) {
    Buffer<Word> buffer(ferry(), count);
    Texture texture(ferry(), {64, 33, Format::r32ui});
    const DeviceWords seen(ferry(), count);
    ferry().with_cuda(read(buffer), [&](Span<const Word> words) { copy(words, seen.on()); });
    EXPECT_EQ(seen.read(), Words(count));
    EXPECT_EQ(load_level(ferry(), texture), Bytes(texture.level_bytes()));
    ferry().with_cuda(overwrite(buffer), overwrite(texture), [](Span<Word> words, ImageView<Word> image) {
      fill(words, 1);
      fill(image, 2);
    });
    glFinish();
  }
}

TEST_P(Conformance, UploadAndDownloadTakeParts) {
  Buffer<Word> buffer(ferry(), 6);
  const std::array<Word, 2> part{7, 8};
  buffer.upload(std::span(part), 3);
  ferry().with_cuda(read_write(buffer), [](auto words) { add(words, 1); });
  EXPECT_EQ(buffer.download(), (Words{1, 1, 1, 8, 9, 1}));
  Words tail(2);
  buffer.download(tail, 4);
  EXPECT_EQ(tail, (Words{9, 1}));

  expect_error(ErrorCode::invalid_argument, {"2 elements from index 5"}, [&] { buffer.upload(part, 5); });
  expect_error(ErrorCode::invalid_argument, {},
               [&] { buffer.download(tail, std::numeric_limits<std::size_t>::max()); });
  expect_error(ErrorCode::invalid_argument, {"null"}, [&] { buffer.upload({nullptr, 2}); });
}

TEST_P(Conformance, HostTransfersKeepTheirPlaceAmongScopesAndShaders) {
  for (const std::size_t count : {1000, 300'000, 5'000'000}) {
    Buffer<Word> buffer(ferry(), count);
    Texture texture(ferry(), {50, 20, Format::r32ui});
    const auto fill_slowly = [&](Word seed) {
      ferry().with_cuda(overwrite(buffer), overwrite(texture), [seed](Span<Word> words, ImageView<Word> image) {
        dawdle(words.queue(), 2000);
        fill(words, seed);
        fill(image, seed);
      });
    };
    for (Word seed = 0; seed < 3; ++seed) {
      fill_slowly(seed);
      EXPECT_TRUE(texture.download<Word>() == pattern_words(1000, seed));
      fill_slowly(seed + 10);
      EXPECT_TRUE(buffer.download() == pattern_words(count, seed + 10));
      const Words later = pattern_words(count, seed + 30);
      fill_slowly(seed + 20);
      gl().check(buffer.gl_name(), std::min<std::size_t>(count, 100'000), seed + 20);
      gl().check_texture(texture.gl_name(), 50, 20, seed + 20);
      texture.upload(std::span(later).first(1000));
      buffer.upload(later);
      EXPECT_TRUE(buffer.download() == later);
      gl().check_texture(texture.gl_name(), 50, 20, seed + 30);
    }
  }
}

TEST_P(Conformance, AProgramsOwnReadbackIsNeverStale) {
  Buffer<Word> buffer(ferry(), 1000);
  Texture texture(ferry(), {50, 20, Format::r32ui});
  auto channel = channel_to_gl(ferry(), {.slots = 1}, BufferSpec<Word>{1000}, texture.spec());
  const auto expect_read_back = [](GLuint buffer_name, GLuint texture_name, Word seed) {
    Words seen(1000);
    glGetNamedBufferSubData(buffer_name, 0, 4000, seen.data());
    EXPECT_TRUE(seen == pattern_words(1000, seed)) << "buffer " << seed;
    glGetTextureImage(texture_name, 0, GL_RED_INTEGER, GL_UNSIGNED_INT, 4000, seen.data());
    EXPECT_TRUE(seen == pattern_words(1000, seed)) << "texture " << seed;
  };
  for (Word seed = 0; seed < 6; ++seed) {
    const auto work = [seed](Span<Word> words, ImageView<Word> image) {
      fill(words, seed);
      fill(image, seed);
    };
    glTextureSubImage2D(texture.gl_name(), 0, 0, 0, 50, 20, GL_RED_INTEGER, GL_UNSIGNED_INT, Words(1000).data());
    if (seed % 2 == 0) {
      ferry().with_cuda(overwrite(buffer), overwrite(texture), work);
    } else {
      ferry().with_cuda(read_write(buffer), read_write(texture), work);
    }
    expect_read_back(buffer.gl_name(), texture.gl_name(), seed);
    channel.sender.send({}, work);
    channel.receiver.receive(
        [&](const IncomingGlFrame& frame) { expect_read_back(frame.gl_name(0), frame.gl_name(1), seed); });
  }
}

TEST_P(Conformance, AnEmptyBufferIsValid) {
  Buffer<Word> empty(ferry(), 0, "nothing");
  Buffer<Word> other(ferry(), 1);
  EXPECT_TRUE(glIsBuffer(empty.gl_name()));
  ferry().with_cuda(read_write(empty), [](Span<Word> words) { EXPECT_TRUE(words.empty()); });
  ferry().with_cuda(overwrite(empty), overwrite(other), [](Span<Word> none, Span<Word> one) {
    fill(none, 1);
    fill(one, 2);
  });
  empty.upload({});
  EXPECT_TRUE(empty.download().empty());
  EXPECT_EQ(other.download(), pattern_words(1, 2));
}

TEST_P(Conformance, BuffersServeEveryGlTarget) {
  const auto computed = [](const Words& words) {
    Buffer<Word> source(ferry(), words.size());
    Buffer<Word> buffer(ferry(), words.size());
    source.upload(words);
    ferry().with_cuda(read(source), overwrite(buffer), [](auto from, auto to) { copy(from, to); });
    return buffer;
  };
  const auto vertices = computed({10, 20, 30, 40});
  const auto indices = computed({3, 1, 0});
  const auto command = computed({2, 1, 0, 0, 0});
  const auto table = computed({100, 200, 300, 400});
  const auto pixels = computed({1000, 2000, 3000, 4000});
  Buffer<Word> packed(ferry(), 4);

  const Texture picture(ferry(), {4, 1, Format::r32ui});
  const Texture result(ferry(), {4, 1, Format::r32ui});
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, pixels.gl_name());
  glTextureSubImage2D(picture.gl_name(), 0, 0, 0, 4, 1, GL_RED_INTEGER, GL_UNSIGNED_INT, nullptr);
  glBindTextureUnit(1, picture.gl_name());
  GLuint table_texture = 0;
  glCreateTextures(GL_TEXTURE_BUFFER, 1, &table_texture);
  glTextureBuffer(table_texture, GL_R32UI, table.gl_name());
  glBindTextureUnit(2, table_texture);

  const Program program(R"(
layout(location = 0) in uint vertex;
layout(binding = 1) uniform usampler2D picture;
layout(binding = 2) uniform usamplerBuffer table;
flat out uint sum;
void main() {
  sum = vertex + texelFetch(table, gl_VertexID).r + texelFetch(picture, ivec2(gl_VertexID, 0), 0).r;
  gl_Position = vec4((gl_VertexID + 0.5) / 2 - 1, 0, 0, 1);
})",
                        "flat in uint sum; out uint colour; void main() { colour = sum; }");
  const RenderTarget target(4, 1);
  target.attach(GL_COLOR_ATTACHMENT0, result.gl_name());
  glVertexArrayVertexBuffer(target.vertex_array, 0, vertices.gl_name(), 0, sizeof(Word));
  glVertexArrayAttribIFormat(target.vertex_array, 0, 1, GL_UNSIGNED_INT, 0);
  glEnableVertexArrayAttrib(target.vertex_array, 0);
  glVertexArrayElementBuffer(target.vertex_array, indices.gl_name());
  glBindBuffer(GL_DRAW_INDIRECT_BUFFER, command.gl_name());
  program.use();
  glDrawElementsIndirect(GL_POINTS, GL_UNSIGNED_INT, nullptr);
  glBindBuffer(GL_PIXEL_PACK_BUFFER, packed.gl_name());
  glReadPixels(0, 0, 4, 1, GL_RED_INTEGER, GL_UNSIGNED_INT, nullptr);
  glDeleteTextures(1, &table_texture);

  ferry().with_cuda(read_write(packed), [](Span<Word> words) { add(words, 1); });
  EXPECT_EQ(packed.download(), (Words{1, 2221, 1, 4441}));
}

TEST_P(Conformance, NewBuffersCannotBeCpuMapped) {
  for (const std::size_t count : {16, 1 << 20}) {
    const Buffer<Word> buffer(ferry(), count);
    EXPECT_EQ(glMapNamedBuffer(buffer.gl_name(), GL_READ_ONLY), nullptr);
    EXPECT_EQ(glGetError(), GL_INVALID_OPERATION);
  }
}

TEST_P(Conformance, AThousandObjectsLiveAtOnce) {
  Random random(2);
  std::vector<Buffer<Word>> buffers;
  std::vector<Texture> textures;
  for (int index = 0; index < 500; ++index) {
    buffers.emplace_back(ferry(), between(random, 1, 5000));
    textures.emplace_back(ferry(), TextureSpec{between(random, 1, 70), between(random, 1, 70), Format::r32ui});
  }
  std::vector<Use> uses;
  uses.reserve(buffers.size() + textures.size());
  for (auto& buffer : buffers) uses.push_back(overwrite(buffer));
  for (auto& texture : textures) uses.push_back(overwrite(texture));
  ferry().with_cuda({}, uses, [&](const Scope& scope) {
    for (Word index = 0; index < 500; ++index) {
      fill(scope.write(buffers[index]), index);
      fill(scope.write<Word>(textures[index]), index + 500);
    }
  });
  for (Word index = 0; index < 500; ++index) {
    gl().check(buffers[index].gl_name(), buffers[index].size(), index);
    gl().check_texture(textures[index].gl_name(), textures[index].spec().width, textures[index].spec().height,
                       index + 500);
  }
}

TEST_P(Conformance, ObjectsMayGoWithWorkInFlight) {
  const TestStream stream(ferry());
  for (Word seed = 0; seed < 200; ++seed) {
    Buffer<Word> buffer(ferry(), 20000);
    Texture texture(ferry(), {100, 50, Format::r32ui});
    ferry().with_cuda(stream, overwrite(buffer), overwrite(texture), [&](Span<Word> words, ImageView<Word> image) {
      dawdle(words.queue(), 300);
      fill(words, seed);
      fill(image, seed);
    });
    gl().check(buffer.gl_name(), buffer.size(), seed);
    gl().check_texture(texture.gl_name(), 100, 50, seed);
  }
}

TEST_P(Conformance, ALabelReachesGlAndStaysText) {
  const std::string label = "100% {odd} \"name\" " + std::string(400, 'x');
  Buffer<Word> buffer(ferry(), 1, label);
  std::array<char, 512> in_gl{};
  glGetObjectLabel(GL_BUFFER, buffer.gl_name(), in_gl.size(), nullptr, in_gl.data());
  EXPECT_EQ(in_gl.data(), label.substr(0, 255));
  expect_error(ErrorCode::invalid_argument, {label}, [&] { buffer.upload(Words(2)); });
}

TEST_P(Conformance, ImpossibleSizesAreRefused) {
  expect_error(ErrorCode::too_large, {"\"huge\"", "overflow"},
               [] { Buffer<Float4>(ferry(), std::size_t{1} << 61U, "huge"); });
  expect_error(ErrorCode::too_large, {"negative"}, [] { Buffer<char>(ferry(), static_cast<std::size_t>(-1)); });
  expect_error(ErrorCode::out_of_memory, {"\"vast\""}, [] { Buffer<char>(ferry(), std::size_t{1} << 44U, "vast"); });
  expect_error(ErrorCode::too_large, {"\"wide\"", "GL_MAX_TEXTURE_SIZE"},
               [] { Texture(ferry(), {1 << 20, 1}, "wide"); });
  expect_error(ErrorCode::too_large, {"GL_MAX_3D"},
               [] { Texture(ferry(), TextureSpec::volume(1, 1, 1 << 20, Format::r8)); });
  expect_error(ErrorCode::too_large, {"LAYERS"},
               [] { Texture(ferry(), TextureSpec::array(1, 1, 1 << 20, Format::r8)); });
  expect_error(ErrorCode::invalid_argument, {"0 x 4"}, [] { Texture(ferry(), {0, 4}); });
  expect_error(ErrorCode::invalid_argument, {"-4 x 4"}, [] { Texture(ferry(), {-4, 4}); });
  expect_error(ErrorCode::invalid_argument, {"1 to 3"}, [] { Texture(ferry(), {4, 4, Format::r8, 4}); });
  expect_error(ErrorCode::invalid_argument, {"square"},
               [] { Texture(ferry(), {4, 5, Format::r8, 1, Shape::cube, 6}); });
  expect_error(ErrorCode::invalid_argument, {"3D depth"},
               [] { Texture(ferry(), TextureSpec::volume(2, 2, 2, Format::depth32f)); });
  EXPECT_EQ(Buffer<Word>(ferry(), 3).download(), Words(3));
}

}  // namespace
}  // namespace glferry::test
