#pragma once

// Softmax, layernorm and rmsnorm, a block to a row.

// A row that fits in registers, Vectors to a thread, and is read from memory once.
template <int Vectors>
struct HeldRow {
  float v[Vectors][kVector];
  int cols;

  INLINE HeldRow(const Element* row, int cols) : cols(cols) {
    UNROLL for (int i = 0; i < Vectors; ++i) {
      if (column(i) < cols) load_vector(v[i], row + column(i));
    }
  }
  INLINE int column(int i) const { return kVector * (i * blockDim.x + threadIdx.x); }
  template <class F>
  INLINE void each(F f) {
    UNROLL for (int i = 0; i < Vectors; ++i) {
      if (column(i) < cols) {
        UNROLL for (int j = 0; j < kVector; ++j) f(v[i][j]);
      }
    }
  }
  // Stores f(value, gain, bias); what f ignores is never loaded.
  template <class F>
  INLINE void write(Element* row, const Element* gain, const Element* bias, F f) {
    UNROLL for (int i = 0; i < Vectors; ++i) {
      if (column(i) < cols) {
        float gains[kVector], biases[kVector];
        load_vector(gains, gain + column(i));
        load_vector(biases, bias + column(i));
        UNROLL for (int j = 0; j < kVector; ++j) v[i][j] = f(v[i][j], gains[j], biases[j]);
        store_vector(row + column(i), v[i]);
      }
    }
  }
};

// A row of any length and alignment, read again for each pass.
struct StreamedRow {
  const Element* in;
  int cols;

  INLINE StreamedRow(const Element* row, int cols) : in(row), cols(cols) {}
  template <class F>
  INLINE void each(F f) {
    for (int j = threadIdx.x; j < cols; j += blockDim.x) f(widen(in[j]));
  }
  template <class F>
  INLINE void write(Element* row, const Element* gain, const Element* bias, F f) {
    for (int j = threadIdx.x; j < cols; j += blockDim.x) store1(row + j, f(widen(in[j]), widen(gain[j]), widen(bias[j])));
  }
};

template <class Row>
INLINE void softmax(PARAMS) {
  Row row(a + blockIdx.x * y, y);
  float top = kLowest, sum = 0;
  row.each([&](float v) { top = fmaxf(top, v); });
  top = block_reduce<true, 0>(top);
  row.each([&](float v) { sum += __expf(v - top); });
  const float scale = __fdividef(1.0f, block_reduce<false, 1>(sum));
  row.write(out + blockIdx.x * y, b, c, [&](float v, float, float) { return __expf(v - top) * scale; });
}

template <class Row>
INLINE void layernorm(PARAMS) {
  Row row(a + blockIdx.x * y, y);
  const float share = 1.0f / y;
  float sum = 0, squares = 0;
  row.each([&](float v) { sum += v; });
  const float mean = block_reduce<false, 0>(sum) * share;
  row.each([&](float v) { squares += (v - mean) * (v - mean); });
  const float scale = rsqrtf(block_reduce<false, 1>(squares) * share + kEpsilon);
  row.write(out + blockIdx.x * y, b, c, [&](float v, float gain, float bias) { return (v - mean) * scale * gain + bias; });
}

template <class Row>
INLINE void rmsnorm(PARAMS) {
  Row row(a + blockIdx.x * y, y);
  float squares = 0;
  row.each([&](float v) { squares += v * v; });
  const float scale = rsqrtf(block_reduce<false, 0>(squares) / y + kEpsilon);
  row.write(out + blockIdx.x * y, b, c, [&](float v, float gain, float) { return v * scale * gain; });
}

#define ROWS(form, Row)                                    \
  KERNEL(softmax_##form, 1024) { softmax<Row>(ARGS); }     \
  KERNEL(layernorm_##form, 1024) { layernorm<Row>(ARGS); } \
  KERNEL(rmsnorm_##form, 1024) { rmsnorm<Row>(ARGS); }

// A thread holds one vector, or 16 elements.
ROWS(held1, HeldRow<1>)
ROWS(held16, HeldRow<16 / kVector>)
ROWS(streamed, StreamedRow)
