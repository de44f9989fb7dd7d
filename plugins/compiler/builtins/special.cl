// The error functions and the hyperbolic tangent of floats, without branches.

// erfc(x) for x >= 0, as exp(-x^2) times a polynomial in 2 / (2 + x).
static float erfc_of_positive(float x) {
  x = choose(x > 10.2f, 10.2f, x);
  const float t = 2.0f / (2.0f + x);
  const float u = t - 0.5f;
  const float square = x * x;
  const float factor = HORNER10(u, 0.510791361f, 0.68716085f, 0.558942735f, 0.145747066f, -0.172015652f, -0.103013687f,
                                0.0973151177f, 0.0467830226f, -0.0675645322f, 0.0113474112f);
  return exp_of_sum(-square, fma(-x, x, square)) * (t * factor);
}

FLOAT_FUNCTION(erfc) {
  const float tail = erfc_of_positive(fabs(x));
  return choose(x < 0.0f, 2.0f - tail, tail);
}

FLOAT_FUNCTION(erf) {
  const float z = x * x;
  const float small = x * HORNER7(z, 1.12837911f, -0.376122028f, 0.112786412f, -0.0266424231f, 0.00477987248f,
                                  -0.000437357987f, -4.28488711e-05f);
  return choose(z < 1.0f, small, copysign(1.0f - erfc_of_positive(fabs(x)), x));
}

FLOAT_FUNCTION(tanh) {
  const float size = fabs(x);
  const float z = x * x;
  const float small = fma(size * z, HORNER5(z, -0.333332986f, 0.133319393f, -0.0537850745f, 0.0207999609f, -0.00589954341f), size);
  return copysign(choose(z < 0.36f, small, 1.0f - 2.0f / (exp(2.0f * size) + 1.0f)), x);
}
