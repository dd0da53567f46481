#pragma once

#ifdef HALF
#define NAIVE_MAP(name)
#else
#define NAIVE_MAP(name)                         \
  KERNEL(naive_##name, 256) {                   \
    const int i = thread_index();               \
    if (i < x) out[i] = map_##name(a[i], b[i]); \
  }
#endif

// In a tuned map each thread takes one vector. Buffers are padded to whole vectors.
#define MAP(name, expression)                                               \
  INLINE float map_##name(float p, float q) { return expression; }          \
  NAIVE_MAP(name)                                                           \
  KERNEL(tuned_##name, 256) {                                               \
    const int i = kVector * thread_index();                                 \
    if (i >= x) return;                                                     \
    float p[kVector], q[kVector];                                           \
    load_vector(p, a + i);                                                  \
    load_vector(q, b + i);                                                  \
    UNROLL for (int j = 0; j < kVector; ++j) p[j] = map_##name(p[j], q[j]); \
    store_vector(out + i, p);                                               \
  }

MAP(add, p + q)
MAP(sub, p - q)
MAP(mul, p * q)
MAP(relu, fmaxf(p, 0.0f))
MAP(sigmoid, sigmoid(p))
MAP(add_sigmoid, sigmoid(p + q))
MAP(gelu_inner, gelu_inner(p))
MAP(gelu, gelu(p))
MAP(peak_copy, p)

KERNEL(tuned_bias, 256) {
  const int i = kVector * thread_index();
  if (i >= x) return;
  float v[kVector];
  load_vector(v, a + i);
  int col = i % y;
  UNROLL for (int j = 0; j < kVector; ++j) {
    v[j] += widen(b[col]);
    col = col + 1 == y ? 0 : col + 1;
  }
  store_vector(out + i, v);
}

KERNEL(tuned_peak_fma, 256) {
  const int i = kVector * thread_index();
  if (i >= x) return;
  const float one = z + 1;  // unknown to the compiler, which would make an addition of it
  float v[kVector];
  load_vector(v, a + i);
  for (int step = 0; step < y; step += 64) {
    UNROLL for (int j = 0; j < kVector * 64; ++j) v[j % kVector] = fmaf(v[j % kVector], one, 1.0f / 1024);
  }
  store_vector(out + i, v);
}

#ifdef HALF
// A thread's vector is its part of two tiles' sums. Each step adds 16 products of 1/128 by 1/128 to every one.
KERNEL(tuned_peak_mma, 256) {
  const int i = kVector * thread_index();
  const bool inside = i < x;  // the others go on too, since a product takes a whole warp
  const unsigned pair = round_pair(1.0f / 128, 1.0f / 128, Element{});
  const unsigned tile[4] = {pair, pair, pair, pair};
  float v[kVector] = {};
  if (inside) load_vector(v, a + i);
  float first[4] = {v[0], v[1], v[2], v[3]}, second[4] = {v[4], v[5], v[6], v[7]};
  for (int step = 0; step < y; step += 32) {
    UNROLL for (int j = 0; j < 32; ++j) {
      mma(first, tile, pair, pair, Element{});
      mma(second, tile, pair, pair, Element{});
    }
  }
  UNROLL for (int j = 0; j < 4; ++j) v[j] = first[j], v[4 + j] = second[j];
  if (inside) store_vector(out + i, v);
}
#endif
