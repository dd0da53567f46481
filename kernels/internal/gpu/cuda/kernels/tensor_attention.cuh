#pragma once

#include "tile.cuh"

// A block takes its queries through the keys, Keys at a time, with a running softmax, as in FlashAttention-2 (Dao, 2023).
// Each warp has Squares × 16 of the queries, whose scores never leave registers. D is the head size, rounded up.
template <int D, int Keys, int Squares>
INLINE void tensor_attention(PARAMS) {
  constexpr int kQueries = 64 * Squares;
  const Tile<kQueries, D> queries{reinterpret_cast<Element*>(dynamic_shared)};
  const Tile<Keys, D> keys{queries.data + kQueries * D}, values{keys.data + Keys * D};
  const int seq = y, size = z, tiles = (seq + kQueries - 1) / kQueries;
  const bool causal = w;
  // Under a mask the last queries have the most keys, so they start first.
  const int head = blockIdx.x / tiles * seq * size, first = (tiles - 1 - blockIdx.x % tiles) * kQueries;
  const int end = causal ? min(seq, first + kQueries) : seq;
  const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4, warp_top = threadIdx.x / 32 * 16 * Squares;
  const float scale = kLog2E / sqrtf(size);  // for powers of two

  queries.template fill<true>(a + head + first * size, size, seq - first, size);
  keys.template fill<true>(b + head, size, seq, size);
  // A lane has one row in each eighth: rows 8e + g of its warp's.
  float o[Squares][D / 8][4] = {}, top[2 * Squares], sum[2 * Squares] = {};
  UNROLL for (int e = 0; e < 2 * Squares; ++e) top[e] = kLowest;

  _Pragma("unroll 1") for (int k0 = 0; k0 < end; k0 += Keys) {
    wait_for_copies();
    __syncthreads();
    values.template fill<true>(c + head + k0 * size, size, seq - k0, size);

    float s[Squares][Keys / 8][4] = {};
    UNROLL for (int d = 0; d < D; d += 16) {
      unsigned of_queries[Squares][4], of_keys[4];
      UNROLL for (int i = 0; i < Squares; ++i) queries.template load<false>(of_queries[i], warp_top + 16 * i, d);
      UNROLL for (int j = 0; j < Keys / 16; ++j) {
        keys.template load<false>(of_keys, 16 * j, d);  // a key's row is a column of the right operand
        UNROLL for (int i = 0; i < Squares; ++i) {
          mma(s[i][2 * j], of_queries[i], of_keys[0], of_keys[2], Element{});
          mma(s[i][2 * j + 1], of_queries[i], of_keys[1], of_keys[3], Element{});
        }
      }
    }

    wait_for_copies();
    __syncthreads();
    if (k0 + Keys < end) keys.template fill<true>(b + head + (k0 + Keys) * size, size, seq - k0 - Keys, size);

    const bool masks = k0 + Keys > (causal ? first + warp_top + 1 : seq);
    UNROLL for (int e = 0; e < 2 * Squares; ++e) {
      const auto score = [&](int i) -> float& { return s[e / 2][i / 2][e % 2 * 2 + i % 2]; };
      if (masks) {
        const int visible = (causal ? min(seq, first + warp_top + 8 * e + g + 1) : seq) - k0 - 2 * t;
        UNROLL for (int i = 0; i < Keys / 4; ++i) score(i) = i / 2 * 8 + i % 2 < visible ? score(i) : -INFINITY;
      }
      float highest = top[e];
      UNROLL for (int i = 0; i < Keys / 4; ++i) highest = fmaxf(highest, score(i));
      highest = warp_reduce<true, 4>(highest);
      const float keep = fast_exp2((top[e] - highest) * scale), shift = highest * scale;
      top[e] = highest, sum[e] *= keep;
      UNROLL for (int i = 0; i < Keys / 4; ++i) sum[e] += score(i) = fast_exp2(score(i) * scale - shift);
      UNROLL for (int n = 0; n < D / 8; ++n) o[e / 2][n][e % 2 * 2] *= keep, o[e / 2][n][e % 2 * 2 + 1] *= keep;
    }

    UNROLL for (int j = 0; j < Keys / 16; ++j) {
      // Two tiles of sums, side by side, are laid out as one left operand is.
      unsigned weights[Squares][4], of_values[4];
      UNROLL for (int i = 0; i < Squares; ++i) {
        UNROLL for (int quarter = 0; quarter < 4; ++quarter) {
          const float* const pair = &s[i][2 * j + quarter / 2][quarter % 2 * 2];
          weights[i][quarter] = round_pair(pair[0], pair[1], Element{});
        }
      }
      UNROLL for (int n = 0; n < D / 16; ++n) {
        values.template load<true>(of_values, 16 * j, 16 * n);
        UNROLL for (int i = 0; i < Squares; ++i) {
          mma(o[i][2 * n], weights[i], of_values[0], of_values[1], Element{});
          mma(o[i][2 * n + 1], weights[i], of_values[2], of_values[3], Element{});
        }
      }
    }
  }

  UNROLL for (int e = 0; e < 2 * Squares; ++e) {
    const float inverse = 1.0f / warp_reduce<false, 4>(sum[e]);
    const int query = first + warp_top + 8 * e + g;
    UNROLL for (int n = 0; n < D / 8; ++n) {
      const float* const pair = &o[e / 2][n][e % 2 * 2];
      const int d = 8 * n + 2 * t;
      if (query < seq) store_pair<true>(out + head + query * size + d, size - d, pair[0] * inverse, pair[1] * inverse);
    }
  }
}

// Heads that vectors do not divide are left to attention_wide.
KERNEL(attention_64, kTensorThreads) { tensor_attention<64, 64, 2>(ARGS); }
KERNEL(attention_128, kTensorThreads) { tensor_attention<128, 32, 2>(ARGS); }
KERNEL(attention_256, kTensorThreads) { tensor_attention<256, 16, 1>(ARGS); }
