// run: --global 60032 --local 128 matches=zeros:60000 text=random:15360000 lengths=random:60000 classes=random:256 transitions=random:16384 lines=60000 stride=256 accepting=24
// Runs a regular expression's state machine over each line, and counts its visits to the first `accepting` states.
constexpr int kStates = 512;
constexpr int kClasses = 32;

extern "C" __global__ void regex_count(int* matches, const unsigned char* text, const unsigned char* lengths,
                                       const unsigned char* classes, const unsigned short* transitions, int lines,
                                       int stride, int accepting) {
  const int line = blockIdx.x * blockDim.x + threadIdx.x;
  if (line >= lines) return;
  const unsigned char* next = text + (size_t)line * stride;
  const unsigned char* end = next + lengths[line];
  int state = kStates - 1, count = 0;
  while (next < end) {
    state = transitions[state * kClasses + classes[*next++] % kClasses] % kStates;
    if (state < accepting) count++;
  }
  matches[line] = count;
}
