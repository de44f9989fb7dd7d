// run: --global 131072 --local 128 angles=zeros:131072 start=random:131072 steps=32 dt=0.05
// Swings a damped pendulum from each starting angle, by midpoint steps in double precision.
struct State {
  double angle, speed;
  __device__ State rate() const { return {speed, -sin(angle) - 0.1 * speed}; }
  __device__ State after(State change, double time) const {
    return {angle + time * change.angle, speed + time * change.speed};
  }
};

extern "C" __global__ void pendulum(double* angles, const double* start, int steps, double dt) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  State state{3.0 * start[i], 0.0};
  while (steps-- > 0) state = state.after(state.after(state.rate(), 0.5 * dt).rate(), dt);
  angles[i] = state.angle;
}
