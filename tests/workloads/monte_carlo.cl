// run: --global 12288 --local 128 payoffs=zeros:12288 seeds=random:12288 paths=12288 steps=32 spot=100 strike=95 rate=0.03 vol=0.4 years=1
// The discounted payoff of an Asian call along each random path, with xorshift numbers and the Box-Muller transform.
float next_uniform(uint* state) {
  uint s = *state;
  s ^= s << 13;
  s ^= s >> 17;
  s ^= s << 5;
  *state = s;
  return ((s >> 8) + 1) * (1.0f / 16777216.0f);
}

float next_normal(uint* state) {
  float radius = sqrt(-2.0f * log(next_uniform(state)));
  return radius * cos(2.0f * M_PI_F * next_uniform(state));
}

__kernel void monte_carlo(__global float* payoffs, __global const uint* seeds, int paths, int steps, float spot,
                          float strike, float rate, float vol, float years) {
  size_t path = get_global_id(0);
  if (path >= paths) return;
  uint state = seeds[path] | 1;
  float dt = years / steps;
  float drift = (rate - 0.5f * vol * vol) * dt;
  float diffusion = vol * sqrt(dt);
  float price = spot, sum = 0.0f;
  for (int step = 0; step < steps; step++) {
    price *= exp(drift + diffusion * next_normal(&state));
    sum += price;
  }
  payoffs[path] = exp(-rate * years) * fmax(sum / steps - strike, 0.0f);
}
