#pragma once

// Tensor cores keep 11 significant bits of an operand. Splitting each operand
// in two and making three products brings that back to about 21, close to
// float32's 24. PyTorch's float32 attention does the same.
INLINE float low_part(float v) { return v - __uint_as_float(__float_as_uint(v) & 0xffffe000u); }

// Starts copying Rows rows of size elements into a tile that is D wide, with zeros around them.
template <int Rows, int D, int Stride>
INLINE void copy_tile(float* tile, const float* from, int rows, int size) {
  if (size % 4 == 0) {
    UNROLL for (int i = 0; i < Rows * D / 4 / 128; ++i) {
      const int at = 4 * (i * 128 + threadIdx.x), r = at / D, d = at % D;
      const bool valid = r < rows && d < size;
      copy_async<16>(tile + r * Stride + d, valid ? from + r * size + d : from, valid);
    }
  } else {
    _Pragma("unroll 1") for (int at = threadIdx.x; at < Rows * D; at += 128) {
      const int r = at / D, d = at % D;
      const bool valid = r < rows && d < size;
      copy_async<4>(tile + r * Stride + d, valid ? from + r * size + d : from, valid);
    }
  }
}

// A block of four warps takes 64 queries through the keys, Keys at a time, with
// a running softmax. The scores never leave registers. D is the head size,
// rounded up.
//
// In a product, lane 4g + t holds rows g and g + 8. The order of the terms of a
// sum is free, and so is the order of the output's columns; both are chosen so
// that a lane loads neighbours, and scores are already laid out as operands.
template <int D, int Keys, bool Causal>
INLINE void attention(PARAMS) {
  constexpr int kStride = D + 8, kValueStride = D + 4;  // free of bank conflicts
  float* const queries = reinterpret_cast<float*>(dynamic_shared);
  float* const keys = queries + 64 * kStride;
  float* const values = keys + Keys * kStride;
  const int seq = y, size = z, tiles = (seq + 63) / 64;
  // Under a mask the last queries have the most keys, so they start first.
  const int head = blockIdx.x / tiles * seq * size, first = (Causal ? tiles - 1 - blockIdx.x % tiles : blockIdx.x % tiles) * 64;
  const int end = Causal ? min(seq, first + 64) : seq;
  const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4, row = threadIdx.x / 32 * 16 + g;
  const float scale = kLog2E / sqrtf(size);  // for powers of two

  copy_tile<64, D, kStride>(queries, a + head + first * size, seq - first, size);
  copy_tile<Keys, D, kStride>(keys, b + head, seq, size);
  float o[D / 8][4] = {}, top[2] = {kLowest, kLowest}, sum[2] = {};

  for (int k0 = 0; k0 < end; k0 += Keys) {
    wait_for_copies();
    __syncthreads();
    copy_tile<Keys, D, kValueStride>(values, c + head + k0 * size, seq - k0, size);

    float s[Keys / 8][4] = {}, small[Keys / 8][4] = {};
    _Pragma("unroll 8") for (int d = 2 * t; d < D + 2 * t; d += 8) {
      const float2 upper = *reinterpret_cast<float2*>(queries + row * kStride + d);
      const float2 lower = *reinterpret_cast<float2*>(queries + (row + 8) * kStride + d);
      const float q[4] = {upper.x, lower.x, upper.y, lower.y};
      const float q_low[4] = {low_part(q[0]), low_part(q[1]), low_part(q[2]), low_part(q[3])};
      UNROLL for (int n = 0; n < Keys / 8; ++n) {
        const float2 key = *reinterpret_cast<float2*>(keys + (8 * n + g) * kStride + d);
        mma_tf32(small[n], q_low, key.x, key.y);
        mma_tf32(s[n], q, key.x, key.y);
        mma_tf32(small[n], q, low_part(key.x), low_part(key.y));
      }
    }

    wait_for_copies();
    __syncthreads();
    if (k0 + Keys < end) copy_tile<Keys, D, kStride>(keys, b + head + (k0 + Keys) * size, seq - k0 - Keys, size);

    UNROLL for (int half = 0; half < 2; ++half) {
      const int visible = Causal ? min(seq, first + row + 8 * half + 1) : seq;
      float highest = top[half];
      UNROLL for (int i = 0; i < Keys / 4; ++i) {
        float& score = s[i / 2][2 * half + i % 2];
        score = k0 + i / 2 * 8 + 2 * t + i % 2 < visible ? (score + small[i / 2][2 * half + i % 2]) * scale : kLowest;
        highest = fmaxf(highest, score);
      }
      highest = warp_reduce<true, 4>(highest);
      const float keep = exp2f(top[half] - highest);
      top[half] = highest, sum[half] *= keep;
      UNROLL for (int i = 0; i < Keys / 4; ++i) {
        float& score = s[i / 2][2 * half + i % 2];
        sum[half] += score = exp2f(score - highest);
      }
      UNROLL for (int n = 0; n < D / 8; ++n) o[n][2 * half] *= keep, o[n][2 * half + 1] *= keep;
    }

    UNROLL for (int n = 0; n < Keys / 8; ++n) {
      const float p[4] = {s[n][0], s[n][2], s[n][1], s[n][3]};
      const float p_low[4] = {low_part(p[0]), low_part(p[1]), low_part(p[2]), low_part(p[3])};
      UNROLL for (int j = 0; j < D / 32; ++j) {
        float even[4], odd[4];
        unpack(even, load4(values + (8 * n + 2 * t) * kValueStride + 32 * j + 4 * g));
        unpack(odd, load4(values + (8 * n + 2 * t + 1) * kValueStride + 32 * j + 4 * g));
        UNROLL for (int i = 0; i < 4; ++i) mma_tf32(o[4 * j + i], p_low, even[i], odd[i]);
        UNROLL for (int i = 0; i < 4; ++i) mma_tf32(o[4 * j + i], p, low_part(even[i]), low_part(odd[i]));
        UNROLL for (int i = 0; i < 4; ++i) mma_tf32(o[4 * j + i], p, even[i], odd[i]);
      }
    }
  }

  UNROLL for (int half = 0; half < 2; ++half) {
    const float inverse = 1.0f / warp_reduce<false, 4>(sum[half]);
    const int query = first + row + 8 * half;
    UNROLL for (int i = 0; i < D / 4; i += 4) {
      const int d = i / 8 * 32 + 8 * t + i % 8;
      float v[4];
      UNROLL for (int e = 0; e < 4; ++e) v[e] = o[i / 8 * 4 + e][2 * half + i / 4 % 2] * inverse;
      if (query >= seq || d >= size) continue;
      if (size % 4 == 0) {
        store4(out + head + query * size + d, pack(v));
      } else {
        UNROLL for (int e = 0; e < 4; ++e) {
          if (d + e < size) out[head + query * size + d + e] = v[e];
        }
      }
    }
  }
}

KERNEL(attention_64, 128) { attention<64, 64, false>(ARGS); }
KERNEL(attention_128, 128) { attention<128, 32, false>(ARGS); }
KERNEL(attention_256, 128) { attention<256, 16, false>(ARGS); }
KERNEL(attention_causal_64, 128) { attention<64, 64, true>(ARGS); }
KERNEL(attention_causal_128, 128) { attention<128, 32, true>(ARGS); }
KERNEL(attention_causal_256, 128) { attention<256, 16, true>(ARGS); }
