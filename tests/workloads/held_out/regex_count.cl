// run: --global 60032 --local 128 matches=zeros:60000 text=random:15360000 lengths=random:60000 classes=random:256 transitions=random:16384 lines=60000 stride=256 accepting=24
// Runs a regular expression's state machine over each line, and counts its visits to the first `accepting` states.
#define STATES 512
#define CLASSES 32

__kernel void regex_count(__global int* matches, __global const uchar* text, __global const uchar* lengths,
                          __constant uchar* classes, __global const ushort* transitions, int lines, int stride,
                          int accepting) {
  const int line = get_global_id(0);
  if (line >= lines) return;
  __global const uchar* next = text + (size_t)line * stride;
  __global const uchar* end = next + lengths[line];
  int state = STATES - 1, count = 0;
  while (next < end) {
    state = transitions[state * CLASSES + classes[*next++] % CLASSES] % STATES;
    if (state < accepting) count++;
  }
  matches[line] = count;
}
