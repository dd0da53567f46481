#pragma once

// Loads four elements of a row, as zeros where they are outside the matrix.
template <bool Exact>
INLINE float4 fetch(const float* p, bool row_inside, int cols_left, bool aligned) {
  const bool whole = Exact || (row_inside && aligned && cols_left > 0);
  if (whole) return load4(p);
  float v[4];
  UNROLL for (int j = 0; j < 4; ++j) v[j] = row_inside && j < cols_left ? p[j] : 0.0f;
  return pack(v);
}

// A block computes BM×BN of the output in plain float32 FMAs, and a thread
// TM×TN of that in registers. Both levels are double-buffered: the next slab of
// BK comes from memory, and the next step's operands from shared memory, while
// the present ones are multiplied. Exact says that the tiles divide the shape,
// and that there is no epilogue.
template <int BM, int BN, int BK, int TM, int TN, int LanesDown, bool Exact>
INLINE void matmul(PARAMS) {
  constexpr int kThreads = BM * BN / (TM * TN), kLanesAcross = 32 / LanesDown;
  constexpr int kWarpsAcross = BN / (TN * kLanesAcross);
  constexpr int kLoadsA = BM * BK / 4 / kThreads, kLoadsB = BK * BN / 4 / kThreads;
  constexpr int kRowsA = kThreads / (BK / 4), kRowsB = kThreads / (BN / 4);
  __shared__ __align__(16) float sa[2][BK][BM + 4];  // transposed; the padding spreads its stores over the banks
  __shared__ __align__(16) float sb[2][BK][BN];

  const int m = x, depth = y, n = z, t = threadIdx.x;
  const int across = (n + BN - 1) / BN, top = blockIdx.x / across * BM, left = blockIdx.x % across * BN;
  // A thread's sums are 4×4 patches, set so that a warp reads shared memory in unbroken lines.
  const int warp = t / 32, lane = t % 32;
  const int row = warp / kWarpsAcross * TM * LanesDown + (lane / (2 * kLanesAcross) * 2 + lane % 2) * 4;
  const int col = warp % kWarpsAcross * TN * kLanesAcross + lane / 2 % kLanesAcross * 4;
  const int a_row = t / (BK / 4), a_k = t % (BK / 4) * 4, b_k = t / (BN / 4), b_col = t % (BN / 4) * 4;
  a += size_t(top + a_row) * depth + a_k;
  b += size_t(b_k) * n + left + b_col;

  float sums[TM][TN] = {}, fa[2][TM], fb[2][TN];
  float4 next_a[kLoadsA], next_b[kLoadsB];
  auto fetch_slab = [&](int k) {
    UNROLL for (int i = 0; i < kLoadsA; ++i) {
      next_a[i] = fetch<Exact>(a + size_t(i * kRowsA) * depth, top + a_row + i * kRowsA < m, depth - k - a_k, depth % 4 == 0);
    }
    UNROLL for (int i = 0; i < kLoadsB; ++i) {
      next_b[i] = fetch<Exact>(b + size_t(i * kRowsB) * n, k + b_k + i * kRowsB < depth, n - left - b_col, n % 4 == 0);
    }
  };
  auto share_slab = [&](int slab) {
    UNROLL for (int i = 0; i < kLoadsA; ++i) {
      float v[4];
      unpack(v, next_a[i]);
      UNROLL for (int j = 0; j < 4; ++j) sa[slab][a_k + j][a_row + i * kRowsA] = v[j];
    }
    UNROLL for (int i = 0; i < kLoadsB; ++i) store4(&sb[slab][b_k + i * kRowsB][b_col], next_b[i]);
    __syncthreads();
  };
  auto load_step = [&](int slab, int k) {
    UNROLL for (int i = 0; i < TM; i += 4) unpack(&fa[k % 2][i], load4(&sa[slab][k][row + i * LanesDown]));
    UNROLL for (int j = 0; j < TN; j += 4) unpack(&fb[k % 2][j], load4(&sb[slab][k][col + j * kLanesAcross]));
  };

  fetch_slab(0);
  share_slab(0);
  load_step(0, 0);
  int slab = 0;
  _Pragma("unroll 1") for (int k0 = BK; k0 < depth + BK; k0 += BK) {
    // The last turn fetches its own slab again, which keeps the loop free of branches.
    if (k0 < depth) a += BK, b += size_t(BK) * n;
    fetch_slab(k0 < depth ? k0 : k0 - BK);
    UNROLL for (int k = 0; k < BK; ++k) {
      if (k == BK - 1) share_slab(slab ^= 1);
      load_step(slab, (k + 1) % BK);
      UNROLL for (int i = 0; i < TM; ++i) {
        UNROLL for (int step = 0; step < TN; ++step) {
          const int j = i % 2 ? TN - 1 - step : step;  // to and fro, so that one operand is always reused
          sums[i][j] = fmaf(fa[k % 2][i], fb[k % 2][j], sums[i][j]);
        }
      }
    }
  }

  UNROLL for (int i = 0; i < TM; ++i) {
    const int r = top + row + i / 4 * 4 * LanesDown + i % 4;
    UNROLL for (int j = 0; j < TN; j += 4) {
      const int first = left + col + j * kLanesAcross;
      if (Exact) {
        store4(out + r * n + first, pack(&sums[i][j]));
      } else if (r < m) {
        UNROLL for (int e = 0; e < 4; ++e) {
          if (first + e < n) out[r * n + first + e] = finish(sums[i][j + e], c, first + e, w);
        }
      }
    }
  }
}

#define MATMUL(name, BM, BN, BK, TM, TN, LanesDown, Exact, Blocks) \
  KERNEL(name, BM * BN / (TM * TN), Blocks) { matmul<BM, BN, BK, TM, TN, LanesDown, Exact>(ARGS); }

MATMUL(matmul_exact, 128, 128, 16, 8, 16, 8, true, 2)
MATMUL(matmul_medium, 64, 64, 16, 8, 4, 4, false, 3)
MATMUL(matmul_small, 32, 32, 32, 4, 4, 4, false, 4)
