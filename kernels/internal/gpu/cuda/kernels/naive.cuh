#pragma once

// The kernels that one would write first. The naive maps are in maps.cuh.

KERNEL(naive_bias, 256) {
  const int i = thread_index();
  if (i < x) out[i] = a[i] + b[i % y];
}

KERNEL(naive_matmul, 256) {
  const int i = thread_index();
  if (i >= x * z) return;
  float sum = 0;
  for (int k = 0; k < y; ++k) sum += a[i / z * y + k] * b[k * z + i % z];
  out[i] = sum;
}

KERNEL(naive_softmax, 64) {
  if (thread_index() >= x) return;
  a += thread_index() * y, out += thread_index() * y;
  float top = kLowest, sum = 0;
  for (int j = 0; j < y; ++j) top = fmaxf(top, a[j]);
  for (int j = 0; j < y; ++j) sum += expf(a[j] - top);
  for (int j = 0; j < y; ++j) out[j] = expf(a[j] - top) / sum;
}

KERNEL(naive_layernorm, 64) {
  if (thread_index() >= x) return;
  a += thread_index() * y, out += thread_index() * y;
  float sum = 0, squares = 0;
  for (int j = 0; j < y; ++j) sum += a[j];
  const float mean = sum / y;
  for (int j = 0; j < y; ++j) squares += (a[j] - mean) * (a[j] - mean);
  const float scale = rsqrtf(squares / y + kEpsilon);
  for (int j = 0; j < y; ++j) out[j] = (a[j] - mean) * scale * b[j] + c[j];
}

KERNEL(naive_rmsnorm, 64) {
  if (thread_index() >= x) return;
  a += thread_index() * y, out += thread_index() * y;
  float squares = 0;
  for (int j = 0; j < y; ++j) squares += a[j] * a[j];
  const float scale = rsqrtf(squares / y + kEpsilon);
  for (int j = 0; j < y; ++j) out[j] = a[j] * scale * b[j];
}

// One query against so many keys.
INLINE void attend(const float* query, const float* keys, const float* values, float* out, int count, int size) {
  float top = kLowest, sum = 0;
  for (int d = 0; d < size; ++d) out[d] = 0;
  for (int j = 0; j < count; ++j) {
    float score = 0;
    for (int d = 0; d < size; ++d) score += query[d] * keys[j * size + d];
    score *= rsqrtf(size);
    const float keep = expf(fminf(top - score, 0.0f));
    top = fmaxf(top, score);
    const float weight = expf(score - top);
    sum = sum * keep + weight;
    for (int d = 0; d < size; ++d) out[d] = out[d] * keep + weight * values[j * size + d];
  }
  for (int d = 0; d < size; ++d) out[d] /= sum;
}

KERNEL(naive_attention, 64) {
  const int query = thread_index(), head = query / y * y * z;
  if (query < x * y) attend(a + query * z, b + head, c + head, out + query * z, w ? query % y + 1 : y, z);
}

KERNEL(naive_decode, 64) {
  const int head = thread_index();
  if (head < x) attend(a + head * z, b + head * y * z, c + head * y * z, out + head * z, y, z);
}
