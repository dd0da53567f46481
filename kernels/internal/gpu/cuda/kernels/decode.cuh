#pragma once

// One query against a long cache. It reads each key and value once, so memory bounds it, and a few heads could not fill a device.
// So a block takes one part of a head's cache, and a second kernel joins the parts.
//
// A part's result is in float32: the sum of its values by their weights, then its highest score, and then the sum of the weights.

constexpr int kPartKeys = 256;  // as gpu.DecodePartKeys
constexpr int kDecodeThreads = 128;

// Width is a vector's, or 1 for a head that vectors do not divide.
template <int Width>
INLINE void load_elements(float* to, const Element* from) {
  if constexpr (Width == 1) {
    *to = widen(*from);
  } else {
    load_vector(to, from);
  }
}

// A group of neighbouring lanes shares each key, and the groups take the keys in turn.
template <int Width>
INLINE void decode_part(const Element* query, const Element* keys, const Element* values, float* out, int seq, int size) {
  constexpr int kAhead = 8;  // keys that a thread loads at once, to keep the memory busy
  __shared__ float weights[kPartKeys], sums[kDecodeThreads * Width];
  const int parts = (seq + kPartKeys - 1) / kPartKeys, head = blockIdx.x / parts, first = blockIdx.x % parts * kPartKeys;
  const int count = min(kPartKeys, seq - first);
  int lanes = 1;
  while (lanes < 32 && lanes * Width < size) lanes *= 2;
  const int groups = kDecodeThreads / lanes, group = threadIdx.x / lanes, column = threadIdx.x % lanes * Width;
  query += head * size, keys += (head * seq + first) * size, values += (head * seq + first) * size;
  out += blockIdx.x * (size + 2);

  float top = kLowest;
  for (int start = 0; start < count; start += kAhead * groups) {
    float dots[kAhead] = {};
    for (int d = column; d < size; d += lanes * Width) {
      float q[Width], k[Width];
      load_elements<Width>(q, query + d);
      UNROLL for (int i = 0; i < kAhead; ++i) {
        load_elements<Width>(k, keys + min(start + i * groups + group, count - 1) * size + d);
        UNROLL for (int e = 0; e < Width; ++e) dots[i] += q[e] * k[e];
      }
    }
    for (int step = lanes / 2; step > 0; step /= 2) {
      UNROLL for (int i = 0; i < kAhead; ++i) dots[i] += __shfl_xor_sync(kAllLanes, dots[i], step);
    }
    UNROLL for (int i = 0; i < kAhead; ++i) {
      const int key = start + i * groups + group;
      const float score = dots[i] * rsqrtf(size);
      top = fmaxf(top, score);  // one past the end repeats the last
      if (key < count && column == 0) weights[key] = score;
    }
  }
  top = block_reduce<true, 0>(top);

  float total = 0;
  for (int key = threadIdx.x; key < count; key += kDecodeThreads) total += weights[key] = __expf(weights[key] - top);
  total = block_reduce<false, 1>(total);
  if (threadIdx.x == 0) out[size] = top, out[size + 1] = total;

  for (int left = 0; left < size; left += lanes * Width) {
    float own[Width] = {}, v[Width];
    if (left + column < size) {
      _Pragma("unroll 8") for (int key = group; key < count; key += groups) {
        load_elements<Width>(v, values + key * size + left + column);
        UNROLL for (int e = 0; e < Width; ++e) own[e] += weights[key] * v[e];
      }
    }
    UNROLL for (int e = 0; e < Width; ++e) sums[threadIdx.x * Width + e] = own[e];
    __syncthreads();
    for (int d = threadIdx.x; d < lanes * Width && left + d < size; d += kDecodeThreads) {
      float sum = 0;
      for (int other = 0; other < groups; ++other) sum += sums[other * lanes * Width + d];
      out[left + d] = sum;
    }
    __syncthreads();
  }
}

KERNEL(decode_parts, kDecodeThreads, 6) { decode_part<kVector>(a, b, c, reinterpret_cast<float*>(out), y, z); }
KERNEL(decode_parts_unaligned, kDecodeThreads) { decode_part<1>(a, b, c, reinterpret_cast<float*>(out), y, z); }

// A block to a head.
KERNEL(decode_join, kDecodeThreads) {
  const int parts = (y + kPartKeys - 1) / kPartKeys, size = z, stride = size + 2;
  const float* const results = reinterpret_cast<const float*>(a) + blockIdx.x * parts * stride;
  float top = kLowest;
  for (int part = threadIdx.x; part < parts; part += kDecodeThreads) top = fmaxf(top, results[part * stride + size]);
  top = block_reduce<true, 0>(top);
  for (int d = threadIdx.x; d < size; d += kDecodeThreads) {
    float sum = 0, total = 0;
    _Pragma("unroll 8") for (int part = 0; part < parts; ++part) {
      const float* const result = results + part * stride;
      const float keep = __expf(result[size] - top);
      sum += keep * result[d], total += keep * result[size + 1];
    }
    store1(out + blockIdx.x * size + d, sum / total);
  }
}
