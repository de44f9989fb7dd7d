// The error functions and the gamma functions.

// erfc(x) for x >= 0, as exp(-x^2) times a polynomial in 2 / (2 + x).
HELPER real erfc_of_positive(real x) {
  x = at_most(x, PICK(10.2f, 27.4));
  const real t = reciprocal(fma(HALF, x, 1));
  const real u = t - HALF;
  const real square = x * x;
#if SINGLE
  const real factor = POLYNOMIAL(u, 0.510791361f, 0.68716085f, 0.558942735f, 0.145747066f, -0.172015652f, -0.103013687f,
                                 0.0973151177f, 0.0467830226f, -0.0675645322f, 0.0113474112f);
#else
  const real factor = POLYNOMIAL(u, 0.5107913526210115, 0.6871606844138128, 0.5589441851120709, 0.14576892602636454,
                                 -0.1720852951064572, -0.10366696092106162, 0.09889958504026546, 0.053586937639798105,
                                 -0.084873368583578, -0.008798725612533226, 0.07396788979900767, -0.03497615324421382,
                                 -0.044412989411867755, 0.06613557333078064, -0.009481515279201153,
                                 -0.06062383298412687, 0.06784804558255805, 0.005157256742907535, -0.08812913598120804,
                                 0.06643885856930686, 0.04997560533136656, -0.08144970785777199, -0.0032886387960108974,
                                 0.030281248322693514);
#endif
  return exp_of_sum(-square, fma(-x, x, square)) * (t * factor);
}

UNARY(erfc) {
  const real tail = erfc_of_positive(fabs(x));
  return choose(x < 0, 2 - tail, tail);
}

// For x >= 1. The polynomial is log2(erfc(x)), fitted to the absolute error of erfc.
HELPER real erf_of_large(real x) {
  const real t = at_most(x, PICK(4, 6)) - 1;
#if SINGLE
  const real exponent = POLYNOMIAL(t, -2.66841684f, -3.80721237f, -1.21651866f, -0.0591907108f, 0.0130250603f,
                                   -0.00166087602f);
#else
  const real exponent = POLYNOMIAL(t, -2.668416696781602, -3.8072253458529093, -1.2163466577199074,
                                   -0.05995998940358578, 0.014475743967900618, -0.002853475138697433,
                                   0.00034225520525220507, 3.8231142292555926e-05, -3.9741544101527286e-05,
                                   1.456560170764224e-05, -3.6174299363182587e-06, 6.437046694273857e-07,
                                   -7.847977876155332e-08, 5.7962084702801125e-09, -1.905559187616295e-10);
#endif
  return 1 - exp2_in_range(exponent, 1);
}

UNARY(erf) {
  const real z = x * x;
#if SINGLE
  const real slope = POLYNOMIAL(z, 1.1283791f, -0.37612206f, 0.112786844f, -0.02664444f, 0.0047839643f, -0.00044111596f,
                                -4.156702e-05f);
#else
  const real slope = POLYNOMIAL(z, 1.1283791670955126, -0.37612638903183343, 0.11283791670936745, -0.02686617064189142,
                                0.005223977595902161, -0.0008548325432385693, 0.00012055278566536982,
                                -1.4924422114394326e-05, 1.6443538570916834e-06, -1.6178762672804275e-07,
                                1.3591870939644509e-08, -7.557561448274366e-10);
#endif
  return EITHER(z < 1, x * slope, copysign(erf_of_large(fabs(x)), x));
}

// 1 / gamma(1 + x) = 1 + x * result, for |x| <= 1/2.
HELPER real inverse_factorial_slope(real x) {
#if SINGLE
  return POLYNOMIAL(x, 0.5772157f, -0.6558782f, -0.04200368f, 0.16654193f, -0.042178266f, -0.009652042f,
                    0.00710262f, -0.0010585693f);
#else
  return POLYNOMIAL(x, 0.5772156649015329, -0.6558780715202531, -0.042002635034098124, 0.1665386113822107,
                    -0.04219773455537418, -0.009621971525027062, 0.007218943242776022, -0.0011651676390557384,
                    -0.00021524162960832348, 0.00012805069825265006, -2.0135133929434e-05, -1.2525003498777995e-06,
                    1.133993254342196e-06, -2.0063264867158502e-07, 4.40770564834186e-09);
#endif
}

// Steps to the interval around 1, and keeps the product of the steps in two parts. Factorials are exact where they fit.
UNARY(tgamma) {
  const real bounded = at_least(at_most(x, PICK(36, 172)), PICK(-50, -190));
  const real nearest = rint(bounded);
  const bool is_above = nearest > 0;
  const real scale = choose(fabs(x) > 16, PICK(0x1p-100f, 0x1p-200), (real)1);
  real product = scale;
  real product_rest = 0;
  for (real left = choose(is_above, nearest - 1, 1 - nearest); left > 0; --left) {
    const real factor = choose(is_above, bounded - left, bounded + (left - 1));
    const real next = product * factor;
    product_rest = fma(product_rest, factor, fma(product, factor, -next));
    product = next;
  }
  product += product_rest;
  const real inverse = fma(bounded - nearest, inverse_factorial_slope(bounded - nearest), 1);
  real result = choose(is_above, product / inverse / scale, scale / (product * inverse));
  result = choose(x < bounded, copysign((real)0, sinpi(x)), result);
  return choose(x == 0, copysign(INFINITE, x), choose((x < 0) & (rint(x) == x), UNDEFINED, result));
}

// Stirling's series, for x >= 16.
HELPER real lgamma_of_large(real x) {
  const real inverse = 1 / x;
  const real series = POLYNOMIAL(inverse * inverse, 1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680, 1.0 / 1188);
  return fma(x - HALF, log(x) - 1, fma(inverse, series, (real)0.41893853320467274));
}

HELPER real lgamma_r_of(real x, int* sign) {
  const real size = fabs(x);
  const real nearest = rint(x);
  const real sine = x < 0 ? sinpi(x) : 0;
  *sign = x > 0 ? 1 : x == nearest ? 0 : sine < 0 ? -1 : 1;
  if ((size == INFINITE) | (*sign == 0)) return INFINITE;
  if (size >= 16) return x > 0 ? lgamma_of_large(x) : log(PI / fabs(x * sine)) - lgamma_of_large(size);
  if ((nearest < 0) | (nearest > 2)) return log(fabs(tgamma(x)));
  // Around the zeros at 1 and 2, only the distance of 1 / gamma from 1 keeps the digits.
  const real rest = x - nearest;
  const real slope = inverse_factorial_slope(rest);
  const real excess = nearest == 2 ? rest * (slope - 1) / (1 + rest) : rest * slope;
  const real inverse = choose(nearest == 0, fma(size, excess, size), 1 + excess);
  const real lost = choose(nearest == 0, (real)0, (inverse - 1 - excess) * (2 - inverse));
  return lost - log(inverse);
}
WITH_SECOND_RESULT(lgamma_r, real, int, OF_X)

UNARY(lgamma) {
  int sign;
  return lgamma_r_of(x, &sign);
}
