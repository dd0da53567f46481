#pragma once

// A matrix of halves in shared memory, as the tensor cores' kernels use it. They have blocks of four warps.
//
// In a product, lane 4g + t holds the sums at columns 2t and 2t + 1 of row g, and then those of row g + 8.
constexpr int kTensorThreads = 128;

template <int Rows, int Cols>
struct Tile {
  static constexpr int kSize = Rows * Cols, kVectorsAcross = Cols / kVector;
  static_assert(kVectorsAcross >= 8, "a row must span all the banks");
  Element* data;

  // The vectors of each of eight rows are in an order of their own, so that a column of them falls in different banks.
  INLINE Element* vector(int row, int index) const { return data + row * Cols + (index ^ row % 8) * kVector; }

  // Starts copying the corner of a matrix that has so many rows and columns left, with zeros beyond them.
  // If vectors do not divide its rows, the copy is made an element at a time, and at once.
  template <bool Aligned>
  INLINE void fill(const Element* from, int stride, int rows, int cols) const {
    if constexpr (Aligned) {
      const int top = threadIdx.x / kVectorsAcross, index = threadIdx.x % kVectorsAcross;
      UNROLL for (int down = 0; down < Rows; down += kTensorThreads / kVectorsAcross) {
        const bool valid = top + down < rows && index * kVector < cols;
        copy_async<16>(vector(top + down, index), valid ? from + (top + down) * stride + index * kVector : from, valid);
      }
    } else {
      _Pragma("unroll 4") for (int at = threadIdx.x; at < kSize; at += kTensorThreads) {
        const int row = at / Cols, col = at % Cols;
        vector(row, col / kVector)[col % kVector] = row < rows && col < cols ? from[row * stride + col] : Element{};
      }
    }
  }

  // Loads the quarters of a 16×16 square: upper left, lower left, upper right, lower right. That is the order of a product's left operand.
  template <bool Transposed>
  INLINE void load(unsigned (&quarters)[4], int top, int left) const {
    const int lane = threadIdx.x % 32;
    load_matrices<Transposed>(quarters, vector(top + lane % 16, left / kVector + lane / 16));
  }
};

// Stores a lane's two neighbouring values in a row that has so many columns left.
template <bool Aligned>
INLINE void store_pair(Element* to, int cols, float first, float second) {
  if constexpr (Aligned) {
    if (cols > 0) *reinterpret_cast<unsigned*>(to) = round_pair(first, second, Element{});
  } else {
    if (cols > 0) store1(to, first);
    if (cols > 1) store1(to + 1, second);
  }
}
