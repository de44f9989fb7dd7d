// The kit's kernels, and building and launching them.
#include "promise.hpp"

namespace tenon::conformance {
namespace {

constexpr const char* opencl_text = R"(
kernel void add(global int* x, int n) { x[get_global_id(0)] += n; }

kernel void where(global int* out) {
  int at = 0, code = get_work_dim();
  for (int axis = 2; axis >= 0; --axis) {
    at = at * get_global_size(axis) + get_global_id(axis) - get_global_offset(axis);
    code = code * 100 + get_global_id(axis) * 10 + get_local_id(axis);
  }
  out[at] = code;
}

kernel void reverse(global int* x, local int* first, local int* second, int last) {
  local int own[4];
  const int id = get_local_id(0), other = get_local_size(0) - 1 - id;
  first[id] = x[get_global_id(0)];
  if (id == 0) second[last] = 1000, own[last & 3] = 2000;
  barrier(CLK_LOCAL_MEM_FENCE);
  x[get_global_id(0)] = first[other] + second[last] + own[last & 3];
}

typedef struct { char tag; long weight; } Item;
kernel void values(global int* out, char small, Item item, int4 vector, global const int* none) {
  out[0] = small, out[1] = item.tag + (item.weight >> 32), out[2] = vector.w, out[3] = none == 0;
}

kernel void claims(global int* x) {
#ifdef FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
  x[2] = (x[2] + 0x1p40) - 0x1p40 + 1;
#endif
#ifdef FP16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
  x[3] = (half)x[3] + (half)1;
#endif
#ifdef ATOMICS_64
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
  atom_add((global long*)x, 1L << 32);
#endif
})";

}  // namespace

tenon_grid line(std::uint64_t global, std::uint32_t local) {
  const std::uint32_t unused = local == 0 ? 0 : 1;
  return {.global = {global, 1, 1}, .local = {local, unused, unused}, .dimensions = 1};
}

Launch::Launch(const Runnable& runnable, const tenon_grid& shape)
    : tenon_launch{.struct_size = sizeof(tenon_launch), .kernel = runnable.kernel, .grid = shape} {
  arguments = block_.data();
  buffer_bytes = sizes_.data();
}

Launch::~Launch() {
  for (volatile std::byte& byte : block_) byte = {};
  for (volatile std::uint64_t& size : sizes_) size = 0;
}

void Launch::add(const Runnable& runnable, const Memory& memory) {
  sizes_.at(count_) = memory.bytes;
  add(runnable, memory.handle);
}

void Launch::add(const Runnable& runnable, const Local& local) {
  local_bytes += sdk::round_up(local.bytes, TENON_LOCAL_ALIGNMENT);
  add(runnable, local.bytes);
}

void Launch::put(const Runnable& runnable, const void* value, std::size_t size) {
  const auto& parameters = runnable.signature.parameters;
  if (count_ == parameters.size() || parameters[count_].size != size ||
      parameters[count_].offset + size > block_.size())
    throw std::logic_error("the signature of " + runnable.signature.name + " does not match its source");
  std::memcpy(&block_[parameters[count_++].offset], value, size);
}

Built Promise::build(const sdk::Source& source) {
  if (!takes(source.language))
    throw NotClaimed("the device does not take " + to_string(static_cast<Language>(source.language)));
  Built built;
  tenon_artifact* description = nullptr;
  check(engine.program_build(context, sdk::SourceView(source).get(), {}, &built.program, &description));
  at_end([this, program = built.program] { engine.program_destroy(program); });
  built.description = sdk::take(description);
  return built;
}

Runnable Promise::create(const Built& built, const std::string& name) {
  const auto& kernels = built.description.kernels;
  const auto found = std::ranges::find(kernels, name, &sdk::Signature::name);
  if (found == kernels.end()) throw std::logic_error("the program's description lacks the kernel " + name);
  Runnable runnable{.signature = *found};
  check(engine.kernel_create(built.program, found - kernels.begin(), {}, &runnable.kernel, &runnable.info));
  at_end([this, kernel = runnable.kernel] { engine.kernel_destroy(kernel); });
  return runnable;
}

sdk::Source Promise::opencl_source() const {
  sdk::Source source{.text = opencl_text, .name = "conformance.cl"};
  for (const auto& [bit, macro] : {std::pair{TENON_CAPABILITY_FP64, "FP64"},
                                   {TENON_CAPABILITY_FP16, "FP16"},
                                   {TENON_CAPABILITY_ATOMICS_64, "ATOMICS_64"}}) {
    if ((info.capabilities & bit) != 0) source.defines.emplace_back(macro);
  }
  return source;
}

Runnable Promise::opencl_kernel(const std::string& name) { return create(build(opencl_source()), name); }

sdk::Source Promise::add_source() const {
  if (const std::string& file = subject.options.native_kernel; !file.empty())
    return {.language = TENON_LANGUAGE_NATIVE, .text = Source::from_file(file).text, .name = file};
  if (takes(TENON_LANGUAGE_OPENCL_C)) return opencl_source();
  if (!takes(TENON_LANGUAGE_CUDA)) throw NotClaimed("the kit has no kernel in the device's format; give --kernel FILE");
  return {.language = TENON_LANGUAGE_CUDA,
          .text = "__global__ void add(int* x, int n) { x[blockIdx.x * blockDim.x + threadIdx.x] += n; }",
          .name = "conformance.cu"};
}

}  // namespace tenon::conformance
