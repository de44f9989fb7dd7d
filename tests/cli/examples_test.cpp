// Every example, with each backend as the default device.
#include <gmock/gmock.h>

#include <algorithm>

#include "support/shell.hpp"

namespace tenon::test {
namespace {

using testing::HasSubstr;

TENON_BACKEND_SUITE(Examples);

TEST_P(Examples, PrintTheirResults) {
  Shell shell;
  shell.variables["TENON_DEVICE"] = selector;
  const std::pair<std::string, std::vector<std::string>> cases[] = {
      {"01_every_device", {"\n" + selector + " ", "ms  right"}},
      {"02_queues", {"sum: 1099510579200\n"}},
      {"03_local_memory", {"= 50005000\n"}},
      {"05_typed_kernel", {"bits set: 0 1 8 32\n"}},
      {"06_unified_buffer", {": 1 transfer(s)", "the buffer counted"}},
      {"07_graph", {"digits: 12345\n"}},
      {"08_errors", {"broken.cl:2:", "holds double", "abacus is unavailable", "-- cancelled", "still working: 7\n"}}};
  for (const auto& [name, parts] : cases) {
    const Result result = shell.start("examples/" + name);
    EXPECT_EQ(result.status, 0) << name << ": " << result;
    for (const std::string& part : parts) EXPECT_THAT(result.out, HasSubstr(part)) << name;
  }
}

TEST_P(Examples, CudaSourceRunsOrIsRefused) {
  Shell shell;
  shell.variables["TENON_DEVICE"] = selector;
  const Result result = shell.start("examples/04_cuda_source");
  if (!std::ranges::contains(device.info().languages, Language::cuda)) {
    EXPECT_TRUE(refused(result, 1, {"CUDA C++"}));
  } else {
    EXPECT_EQ(result.out, "cubes: 1 8 27 64\n") << result;
  }
}

TEST_P(Examples, TheDoubleSlitShowsFringesWhereTheoryPutsThem) {
  Shell shell;
  shell.variables["TENON_DEVICE"] = selector;
  const Result result = shell.start("examples/09_double_slit");
  ASSERT_EQ(result.status, 0) << result;
  const std::string header = "P6\n768 512\n255\n";
  const std::string picture = shell.read("double_slit.ppm");
  ASSERT_TRUE(picture.starts_with(header));
  ASSERT_EQ(picture.size(), header.size() + (std::size_t{768} * 512 * 3));

  // The greenest pixel within one wavelength of the column that lies 350 cells behind the wall.
  const auto brightness = [&](std::size_t row) {
    int most = 0;
    for (std::size_t column = 496; column < 516; ++column) {
      most = std::max<int>(most, static_cast<unsigned char>(picture[header.size() + (3 * (row * 768 + column)) + 1]));
    }
    return most;
  };
  // With slits 72 apart and a wavelength of 20, the paths differ by half a wave at 49 cells from the axis, and by a
  // whole one at 102.
  for (const int side : {-1, 1}) {
    EXPECT_GT(brightness(256), 3 * brightness(256 + (side * 49)));
    EXPECT_GT(brightness(256 + (side * 102)), 3 * brightness(256 + (side * 49)));
  }
}

}  // namespace
}  // namespace tenon::test
