// run: --global 60032 --local 128 yields=zeros:60000 quotes=random:60000 rates=random:60000 terms=random:60000 n=60000 tolerance=1e-10
// The yield to maturity of each bond with two coupons a year, by Newton's method in double precision.
constexpr int kPeriod = 180;
constexpr int kMaxSteps = 50;

struct Bond {
  int payments;
  double first, coupon;

  __device__ void value_at(double y, double& value, double& slope) const {
    const double v = 1.0 / (1.0 + 0.5 * y);
    double discount = pow(v, first);
    value = slope = 0.0;
    for (int k = 0; k < payments; k++) {
      const double cash = k == payments - 1 ? coupon + 100.0 : coupon;
      value += cash * discount;
      slope -= (first + k) * cash * discount;
      discount *= v;
    }
    slope *= 0.5 * v;
  }
};

extern "C" __global__ void bond_yield(double* yields, const double* quotes, const double* rates, const unsigned* terms,
                                      int n, double tolerance) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const int days = kPeriod + terms[i] % (59 * kPeriod);
  Bond bond;
  bond.payments = (days + kPeriod - 1) / kPeriod;
  bond.first = (double)(days - (bond.payments - 1) * kPeriod) / kPeriod;
  bond.coupon = 4.0 * rates[i];
  // The buyer also pays for the interest since the last coupon.
  const double price = 80.0 + 40.0 * quotes[i] + bond.coupon * (1.0 - bond.first);

  double y = bond.coupon / 50.0;
  for (int attempt = 0; attempt < kMaxSteps; attempt++) {
    double value, slope;
    bond.value_at(y, value, slope);
    const double change = (value - price) / slope;
    y -= change;
    if (fabs(change) < tolerance) break;
  }
  yields[i] = y;
}
