#pragma once

// For heads too wide for a tile: a warp takes one query through the keys with a running softmax, and writes up to 256 of its columns.
KERNEL(attention_wide, 128) {
  constexpr int kEach = 8;
  const int seq = y, size = z, chunks = (size + 32 * kEach - 1) / (32 * kEach);
  const int warp = thread_index() / 32, lane = threadIdx.x % 32;
  const int query = warp / chunks, left = warp % chunks * 32 * kEach + lane;
  if (query >= x * seq) return;
  const int head = query / seq * seq * size, keys = w ? query % seq + 1 : seq;
  a += query * size, out += query * size, b += head, c += head;
  float top = kLowest, sum = 0, o[kEach] = {};
  for (int key = 0; key < keys; ++key) {
    float score = 0;
    for (int d = lane; d < size; d += 32) score += widen(a[d]) * widen(b[key * size + d]);
    score = warp_reduce<false>(score) * rsqrtf(size);
    const float highest = fmaxf(top, score), keep = __expf(top - highest), weight = __expf(score - highest);
    top = highest, sum = sum * keep + weight;
    UNROLL for (int i = 0; i < kEach; ++i) o[i] = o[i] * keep + weight * widen(c[key * size + min(left + 32 * i, size - 1)]);
  }
  UNROLL for (int i = 0; i < kEach; ++i) {
    if (left + 32 * i < size) store1(out + left + 32 * i, o[i] / sum);
  }
}
