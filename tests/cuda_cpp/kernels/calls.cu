#include "check.cuh"

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__device__ int steps_from_even(int n);
__device__ int steps_from_odd(int n) {
  return n == 1 ? 0 : n % 2 == 0 ? steps_from_even(n) : steps_from_odd(3 * n + 1) + 1;
}
__device__ int steps_from_even(int n) { return n % 2 != 0 ? steps_from_odd(n) : steps_from_even(n / 2) + 1; }

struct Span {
  int first, last;
};

__device__ void merge_sort(int* values, Span span) {
  if (span.last - span.first < 2) return;
  const int middle = (span.first + span.last) / 2;
  int merged[8];
  merge_sort(values, {span.first, middle});
  for (int i = span.first; i < middle; ++i) merged[i] = values[i];
  merge_sort(values, {middle, span.last});
  for (int left = span.first, right = middle; left < middle; ++span.first) {
    values[span.first] = right == span.last || merged[left] < values[right] ? merged[left++] : values[right++];
  }
}

TEST(recurses) {
  const int id = thread_in_grid();
  const int expected[] = {0, 1, 1, 2, 3, 5, 8, 13, 21, 34};
  CHECK(fibonacci(id % 10) == expected[id % 10]);
  CHECK(steps_from_odd(id % 2 == 0 ? 6 : 5) == (id % 2 == 0 ? 8 : 5));
  int values[8];
  for (int i = 0; i < 8; ++i) values[i] = (5 * i + id) % 8;
  merge_sort(values, {0, 8 * ONE});
  for (int i = 0; i < 8; ++i) CHECK(values[i] == i);
}

__device__ int tree_sum(int* values, int width) {
  if (width == 0) return values[0];
  if (thread_in_block() < width) values[thread_in_block()] += values[thread_in_block() + width];
  __syncthreads();
  return tree_sum(values, width / 2);
}

TEST(recurses_around_a_barrier) {
  __shared__ int values[block_threads];
  values[thread_in_block()] = thread_in_block();
  __syncthreads();
  CHECK(tree_sum(values, 32 * ONE) == 63 * 32);
}

__device__ float square(float x) { return x * x; }
__device__ float negate(float x) { return -x; }
__device__ float (*operations[])(float) = {square, negate};
__device__ float apply(float (*operation)(float), float x) { return operation(x); }

TEST(calls_through_pointers) {
  const int id = thread_in_grid();
  CHECK(apply(square, 3) == 9);
  CHECK(apply(operations[id % 2], id) == (id % 2 == 0 ? id * id : -id));
  CHECK(apply(id % 3 == 0 ? +[](float x) { return x + 1; } : negate, 4) == (id % 3 == 0 ? 5 : -4));
}

struct Shape {
  __device__ virtual ~Shape() {}
  __device__ virtual int area() const = 0;
};
struct Square : Shape {
  int side;
  __device__ explicit Square(int length) : side(length) {}
  __device__ int area() const override { return side * side; }
};
struct Union : Shape {
  Shape* parts[2];
  __device__ Union(Shape* a, Shape* b) : parts{a, b} {}
  __device__ ~Union() override {
    for (Shape* part : parts) delete part;
  }
  __device__ int area() const override { return parts[0]->area() + parts[1]->area(); }
};

TEST(calls_virtual_functions) {
  const int id = thread_in_grid();
  Shape* shape = new Square(id);
  for (int i = 0; i < id % 3; ++i) shape = new Union(shape, new Square(2));
  CHECK(shape->area() == id * id + 4 * (id % 3));
  delete shape;
}
