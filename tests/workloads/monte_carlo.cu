// run: --global 12288 --local 128 payoffs=zeros:12288 seeds=random:12288 paths=12288 steps=32 spot=100 strike=95 rate=0.03 vol=0.4 years=1
// The discounted payoff of an Asian call along each random path, with xorshift numbers and the Box-Muller transform.
class Random {
 public:
  __device__ explicit Random(unsigned seed) : state_(seed | 1) {}

  __device__ float uniform() {
    state_ ^= state_ << 13;
    state_ ^= state_ >> 17;
    state_ ^= state_ << 5;
    return ((state_ >> 8) + 1) * (1.0f / 16777216.0f);
  }

  __device__ float normal() {
    float radius = sqrtf(-2.0f * logf(uniform()));
    return radius * cospif(2.0f * uniform());
  }

 private:
  unsigned state_;
};

extern "C" __global__ void monte_carlo(float* payoffs, const unsigned* seeds, int paths, int steps, float spot,
                                       float strike, float rate, float vol, float years) {
  unsigned path = blockIdx.x * blockDim.x + threadIdx.x;
  if (path >= paths) return;
  Random random(seeds[path]);
  float dt = years / steps;
  float drift = (rate - 0.5f * vol * vol) * dt;
  float diffusion = vol * sqrtf(dt);
  float price = spot, sum = 0.0f;
  for (int step = 0; step < steps; step++) {
    price *= expf(drift + diffusion * random.normal());
    sum += price;
  }
  payoffs[path] = expf(-rate * years) * fmaxf(sum / steps - strike, 0.0f);
}
