#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "support/fixture.hpp"

namespace glferry::test {
namespace {

/// Beside this program in a kit, and in the build's folder of examples otherwise.
void expect_example_passes(const std::string& name, const std::string& options = "--check --frames 5") {
  const std::filesystem::path here = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::filesystem::path program = exists(here / name) ? here / name : here / ".." / "examples" / name;
  const std::filesystem::path picture = testing::TempDir() + name + "-" + std::to_string(getpid()) + ".png";
  setenv("EXAMPLE", program.c_str(), 1);
  setenv("PICTURE", picture.c_str(), 1);
  EXPECT_EQ(std::system((R"("$EXAMPLE" --save "$PICTURE" )" + options).c_str()), 0);
  // A blank picture packs into far less.
  EXPECT_GT(file_size(picture), 100'000);
  remove(picture);
}

void expect_cuda_example_passes(const std::string& name) {
  require_gpu();
  if (!testing::Test::IsSkipped() && !testing::Test::HasFatalFailure()) expect_example_passes(name);
}

TEST(Examples, particles) { expect_example_passes("particles", "--check --frames 1"); }
TEST(Examples, viewer_tour) { expect_example_passes("viewer_tour", "--frames 2"); }
TEST(Examples, video_planes) { expect_cuda_example_passes("video_planes"); }
TEST(Examples, shared_table) { expect_cuda_example_passes("shared_table"); }
TEST(Examples, hdr_image) { expect_cuda_example_passes("hdr_image"); }
TEST(Examples, fft_ocean) { expect_cuda_example_passes("fft_ocean"); }
TEST(Examples, render_to_array) { expect_cuda_example_passes("render_to_array"); }

}  // namespace
}  // namespace glferry::test
