// An application: solves the wave equation for a plane wave that meets two slits, and draws it.
//
//   09_double_slit [PICTURE.ppm]
#include <chrono>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <numbers>
#include <print>
#include <string>
#include <tenon/tenon.hpp>
#include <utility>
#include <vector>

namespace {

constexpr const char* source = R"(
bool is_wall(int x, int y, int height) {
  float from_middle = fabs(y - 0.5f * (height - 1));
  return x >= 150 && x < 156 && fabs(from_middle - 36) > 7;
}

// One leapfrog step. `older` holds the field one step before `now`, and receives the one after it.
__kernel void advance(__global float* older, __global const float* now, float drive) {
  int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
  int edge = min(min(x, width - 1 - x), min(y, height - 1 - y)), i = y * width + x;
  if (edge == 0 || is_wall(x, y, height)) return;

  // Damping grows towards the edges, so that waves leave instead of coming back.
  float depth = max(48 - edge, 0) / 48.0f, damping = 0.12f * depth * depth;
  float curvature = now[i - 1] + now[i + 1] + now[i - width] + now[i + width] - 4 * now[i];
  float push = x == 60 ? drive : 0;
  older[i] = (2 * now[i] - (1 - damping) * older[i] + SPEED * SPEED * curvature + push) / (1 + damping);
}

// Crests are orange, troughs blue, and the wall grey.
__kernel void paint(__global uchar* pixels, __global const float* field) {
  int x = get_global_id(0), y = get_global_id(1), i = y * get_global_size(0) + x;
  float level = tanh(3 * field[i]);
  float3 colour = level > 0 ? level * (float3)(255, 170, 50) : -level * (float3)(50, 150, 255);
  vstore3(is_wall(x, y, get_global_size(1)) ? (uchar3)(200) : convert_uchar3_sat(colour), i, pixels);
}
)";

constexpr int width = 768;
constexpr int height = 512;
constexpr int steps = 1400;
constexpr double speed = 0.6;  // Cells per step. Past 1 / sqrt(2) the method is unstable.
constexpr double wavelength = 20;

void write_picture(const std::string& path, const std::vector<char>& pixels) {
  std::ofstream file(path, std::ios::binary);
  file << "P6\n" << width << ' ' << height << "\n255\n";
  file.write(pixels.data(), std::ssize(pixels));
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

}  // namespace

int main(int count, char** words) try {
  const std::string path = count > 1 ? words[1] : "double_slit.ppm";
  const tenon::Engine engine;
  const tenon::Context context = engine.context();
  const tenon::Queue queue = context.default_queue();
  const tenon::Program program = context.build(source, {.defines = {"SPEED=" + std::to_string(speed) + "f"}});
  const tenon::Kernel advance = program.kernel("advance");

  const std::vector<float> calm(std::size_t{width} * height);
  tenon::Buffer<float> older = context.upload(calm);
  tenon::Buffer<float> now = context.upload(calm);
  const auto start = std::chrono::steady_clock::now();
  for (int step = 0; step < steps; ++step) {
    const auto drive = static_cast<float>(0.15 * std::sin(2 * std::numbers::pi * speed / wavelength * step));
    queue.launch(advance, {.global = {width, height}}, older, now, drive);
    std::swap(older, now);
  }
  queue.finish();
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  const tenon::Buffer<char> pixels = context.allocate<char>(3 * calm.size());
  queue.launch(program.kernel("paint"), {.global = {width, height}}, pixels, now);
  write_picture(path, queue.read(pixels));
  std::println("{} steps of {} x {} cells on {} in {:.3f} s; wrote {}", steps, width, height, context.device().id(),
               time.count(), path);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
