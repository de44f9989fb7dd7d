// Heat spreads over a square plate, whose rows are shared out among MPI ranks. Each rank keeps a strip on its own
// device, with a halo row above and below that its neighbours fill before each step.
//
//   mpirun -n 4 halo_exchange [SELECTOR [SIZE [STEPS]]]
#include <mpi.h>

#include <bit>
#include <charconv>
#include <cstdio>
#include <print>
#include <tenon/tenon.hpp>

namespace {

constexpr const char* source = R"(
__kernel void diffuse(__global float* next, __global const float* now, int width) {
  int x = get_global_id(0);
  size_t at = get_global_id(1) * width + x;
  float left = x > 0 ? now[at - 1] : 0, right = x < width - 1 ? now[at + 1] : 0;
  next[at] = now[at] + 0.2f * (left + right + now[at - width] + now[at + width] - 4 * now[at]);
})";

int positive_number(std::string_view word) {
  int number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error != std::errc() || end != word.data() + word.size() || number < 1)
    throw std::runtime_error("'" + std::string(word) + "' is not a positive number");
  return number;
}

/// Sends one row to a rank, and takes one from another. Beyond the plate there is none, and the halo stays cold.
void shift_row(const tenon::Queue& queue, const tenon::Buffer<float>& sent, int to, const tenon::Buffer<float>& halo,
               int from) {
  std::vector<float> row = queue.read(sent);
  MPI_Sendrecv_replace(row.data(), static_cast<int>(row.size()), MPI_FLOAT, to, 0, from, 0, MPI_COMM_WORLD,
                       MPI_STATUS_IGNORE);
  if (from != MPI_PROC_NULL) queue.write(halo, row);
}

/// The checksum covers every bit and its place, and does not depend on how the plate was shared out.
void report(std::span<const float> cells, std::uint64_t place, int rank) {
  double heat = 0;
  std::uint64_t checksum = 0;
  for (const float cell : cells) {
    heat += cell;
    checksum += std::bit_cast<std::uint32_t>(cell) * ++place;
  }
  MPI_Allreduce(MPI_IN_PLACE, &heat, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &checksum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) std::println("heat {:.2f}, checksum {:016x}", heat, checksum);
}

void simulate(const std::string& selector, int size, int steps) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (size < ranks) throw std::runtime_error("the plate has fewer rows than there are ranks");
  const int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  const int below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
  const std::size_t width = size;
  const std::size_t first = width * rank / ranks;
  const std::size_t rows = (width * (rank + 1) / ranks) - first;

  const tenon::Engine engine;
  const tenon::Context context = engine.device(selector).create_context();
  const tenon::Queue queue = context.default_queue();
  const tenon::Kernel diffuse = context.compile(source);
  std::println("rank {}: {} rows on {}, compute units: {}", rank, rows, context.device().id(),
               context.device().info().compute_units);

  // At first only the diagonal is hot.
  std::vector<float> strip((rows + 2) * width);
  for (std::size_t row = 0; row < rows; ++row) strip[((row + 1) * width) + first + row] = 100;
  tenon::Buffer<float> now = context.upload(strip);
  tenon::Buffer<float> next = context.upload(strip);
  const auto row = [&](std::size_t index) { return now.view(index * width, width); };

  for (int step = 0; step < steps; ++step) {
    shift_row(queue, row(1), above, row(rows + 1), below);
    shift_row(queue, row(rows), below, row(0), above);
    queue.launch(diffuse, {.global = {width, rows}, .offset = {0, 1}}, next, now, size);
    std::swap(now, next);
  }
  report(queue.read(now.view(width, rows * width)), first * width, rank);
}

}  // namespace

int main(int count, char** words) {
  // Tenon has threads of its own, but they never call MPI.
  int provided = 0;
  MPI_Init_thread(&count, &words, MPI_THREAD_FUNNELED, &provided);
  try {
    simulate(count > 1 ? words[1] : "cpu:local_rank", count > 2 ? positive_number(words[2]) : 1024,
             count > 3 ? positive_number(words[3]) : 200);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
