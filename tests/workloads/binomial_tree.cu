// run: --global 40960 --local 256 prices=zeros:160 spots=random:160 strikes=random:160 rate=0.03 vol=0.3 years=2
// Prices an American put in each work-group, in double precision, by walking back through a tree with a leaf to a work-item.
#define STEPS 255

extern "C" __global__ void binomial_tree(double* prices, const double* spots, const double* strikes, double rate,
                                         double vol, double years) {
  __shared__ double value[STEPS + 1];
  const int tid = threadIdx.x, option = blockIdx.x;
  const double strike = strikes[option];
  const double dt = years / STEPS, move = vol * sqrt(dt);
  const double up = exp(move), down = 1.0 / up, growth = exp(rate * dt);
  const double p = (growth - down) / (up - down);
  const double up_weight = p / growth, down_weight = (1.0 - p) / growth;

  double price = spots[option] * exp(move * (2 * tid - STEPS));
  value[tid] = fmax(strike - price, 0.0);
  for (int level = STEPS; level > 0; --level) {
    __syncthreads();
    double held = 0.0;
    if (tid < level) held = up_weight * value[tid + 1] + down_weight * value[tid];
    __syncthreads();
    if (tid < level) {
      price *= up;
      value[tid] = fmax(held, strike - price);
    }
  }
  if (tid == 0) prices[option] = value[0];
}
