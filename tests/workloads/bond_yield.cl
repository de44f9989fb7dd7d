// run: --global 60032 --local 128 yields=zeros:60000 quotes=random:60000 rates=random:60000 terms=random:60000 n=60000 tolerance=1e-10
// The yield to maturity of each bond with two coupons a year, by Newton's method in double precision.
#define PERIOD 180
#define MAX_STEPS 50

__kernel void bond_yield(__global double* yields, __global const double* quotes, __global const double* rates,
                         __global const uint* terms, int n, double tolerance) {
  const int i = get_global_id(0);
  if (i >= n) return;
  const int days = PERIOD + terms[i] % (59 * PERIOD);
  const int payments = (days + PERIOD - 1) / PERIOD;
  const double first = (double)(days - (payments - 1) * PERIOD) / PERIOD;
  const double coupon = 4.0 * rates[i];
  // The buyer also pays for the interest since the last coupon.
  const double price = 80.0 + 40.0 * quotes[i] + coupon * (1.0 - first);

  double y = coupon / 50.0;
  for (int attempt = 0; attempt < MAX_STEPS; attempt++) {
    const double v = 1.0 / (1.0 + 0.5 * y);
    double discount = pow(v, first), value = 0.0, slope = 0.0;
    for (int k = 0; k < payments; k++) {
      const double cash = k == payments - 1 ? coupon + 100.0 : coupon;
      value += cash * discount;
      slope -= (first + k) * cash * discount;
      discount *= v;
    }
    const double change = (value - price) / (0.5 * v * slope);
    y -= change;
    if (fabs(change) < tolerance) break;
  }
  yields[i] = y;
}
