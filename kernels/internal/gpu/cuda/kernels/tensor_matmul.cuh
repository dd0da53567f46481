#pragma once

#include "tile.cuh"

// A block computes Side×Side of the output on the tensor cores, and each of its warps a quarter of that.
// Slabs of 64 terms go round three buffers, so that two are on their way while one is multiplied.
template <int Side, bool Aligned, bool HasEpilogue>
INLINE void tensor_matmul(PARAMS) {
  constexpr int kSlab = 64, kStages = 3, kSquares = Side / 32;  // of 16×16, along a warp's side
  using TileA = Tile<Side, kSlab>;
  using TileB = Tile<kSlab, Side>;
  Element* const shared = reinterpret_cast<Element*>(dynamic_shared);
  const auto tile_a = [&](int stage) { return TileA{shared + stage * TileA::kSize}; };
  const auto tile_b = [&](int stage) { return TileB{shared + kStages * TileA::kSize + stage * TileB::kSize}; };

  // Blocks go down bands of eight before they go across, so that those which run together share more of the cache.
  constexpr int kBand = 8;
  const int m = x, depth = y, n = z, down = (m + Side - 1) / Side, across = (n + Side - 1) / Side;
  const int band = blockIdx.x / (kBand * across), in_band = blockIdx.x % (kBand * across), height = min(kBand, down - band * kBand);
  const int top = (band * kBand + in_band % height) * Side, left = in_band / height * Side;
  const int warp = threadIdx.x / 32, warp_top = warp / 2 * (Side / 2), warp_left = warp % 2 * (Side / 2);

  const auto fetch = [&](int stage, int k) {
    if (k < depth) {
      tile_a(stage).template fill<Aligned>(a + top * depth + k, depth, m - top, depth - k);
      tile_b(stage).template fill<Aligned>(b + k * n + left, n, depth - k, n - left);
    }
    end_copy_group();  // an empty one keeps the count
  };
  UNROLL for (int stage = 0; stage < kStages - 1; ++stage) fetch(stage, stage * kSlab);

  float sums[kSquares][2 * kSquares][4] = {};
  _Pragma("unroll 1") for (int k0 = 0, stage = 0; k0 < depth; k0 += kSlab, stage = stage + 1 == kStages ? 0 : stage + 1) {
    wait_for_copy_groups<kStages - 2>();
    __syncthreads();  // this slab has arrived, and the one before it is done with
    fetch(stage == 0 ? kStages - 1 : stage - 1, k0 + (kStages - 1) * kSlab);
    UNROLL for (int k = 0; k < kSlab; k += 16) {
      unsigned of_a[kSquares][4], of_b[4];
      UNROLL for (int i = 0; i < kSquares; ++i) tile_a(stage).template load<false>(of_a[i], warp_top + 16 * i, k);
      UNROLL for (int j = 0; j < kSquares; ++j) {
        tile_b(stage).template load<true>(of_b, k, warp_left + 16 * j);
        UNROLL for (int i = 0; i < kSquares; ++i) {
          mma(sums[i][2 * j], of_a[i], of_b[0], of_b[1], Element{});
          mma(sums[i][2 * j + 1], of_a[i], of_b[2], of_b[3], Element{});
        }
      }
    }
  }

  const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4, epilogue = HasEpilogue ? w : 0;
  UNROLL for (int eighth = 0; eighth < 2 * kSquares; ++eighth) {
    const int row = top + warp_top + 8 * eighth + g;
    UNROLL for (int j = 0; j < 2 * kSquares; ++j) {
      const int col = left + warp_left + 8 * j + 2 * t;
      const float* const pair = &sums[eighth / 2][j][eighth % 2 * 2];
      if (row < m) {
        store_pair<Aligned>(out + row * n + col, n - col, finish(pair[0], c, min(col, n - 1), epilogue), finish(pair[1], c, min(col + 1, n - 1), epilogue));
      }
    }
  }
}

KERNEL(matmul_large, kTensorThreads, 2) { tensor_matmul<128, true, false>(ARGS); }
KERNEL(matmul_small, kTensorThreads, 4) { tensor_matmul<64, true, true>(ARGS); }
KERNEL(matmul_unaligned, kTensorThreads, 4) { tensor_matmul<64, false, true>(ARGS); }
