// Every OpenCL kernel. gpu.Step documents their arguments, and
// gpu.PortableLaunch holds the tuned ones' geometry.

#define KERNEL(name)                                                                                      \
  __kernel void name(__global const float* restrict a, __global const float* restrict b,                  \
                     __global const float* restrict c, __global float* restrict out, int x, int y, int z, int w)
#define TUNED(name) __attribute__((reqd_work_group_size(256, 1, 1))) KERNEL(tuned_##name)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define UNROLL _Pragma("unroll")
#define LOWEST -3.0e38f
#define EPSILON 1e-5f
#define SIGMOID(v) (1.0f / (1.0f + exp(-(v))))
// gelu(v) = v/2 × (1 + tanh u) = v × sigmoid(2u); this is 2u.
#define GELU_INNER(v) (1.5957691216f * (v) * (1.0f + 0.044715f * (v) * (v)))
#define GELU(v) ((v) * SIGMOID(GELU_INNER(v)))

// A tuned map takes four elements a thread. Buffers are padded to whole vectors.
#define MAP(name, expression)                                                          \
  KERNEL(naive_##name) {                                                               \
    const int i = get_global_id(0);                                                    \
    if (i >= x) return;                                                                \
    const float p = a[i], q = b[i];                                                    \
    out[i] = expression;                                                               \
  }                                                                                    \
  TUNED(name) {                                                                        \
    const int i = get_global_id(0);                                                    \
    if (4 * i >= x) return;                                                            \
    const float4 p = ((__global const float4*)a)[i], q = ((__global const float4*)b)[i]; \
    ((__global float4*)out)[i] = expression;                                           \
  }

MAP(add, p + q)
MAP(sub, p - q)
MAP(mul, p * q)
MAP(relu, fmax(p, 0.0f))
MAP(sigmoid, SIGMOID(p))
MAP(add_sigmoid, SIGMOID(p + q))
MAP(gelu_inner, GELU_INNER(p))
MAP(gelu, GELU(p))
MAP(peak_copy, p)

KERNEL(naive_bias) {
  const int i = get_global_id(0);
  if (i < x) out[i] = a[i] + b[i % y];
}

TUNED(bias) {
  const int i = get_global_id(0), j = 4 * i;
  if (j >= x) return;
  ((__global float4*)out)[i] = ((__global const float4*)a)[i] + (float4)(b[j % y], b[(j + 1) % y], b[(j + 2) % y], b[(j + 3) % y]);
}

TUNED(peak_fma) {
  const int i = get_global_id(0);
  if (4 * i >= x) return;
  const float4 one = z + 1;  // unknown to the compiler, which would make an addition of it
  float4 v = ((__global const float4*)a)[i];
#pragma unroll 64
  for (int step = 0; step < y; ++step) v = fma(v, one, (float4)(1.0f / 1024));
  ((__global float4*)out)[i] = v;
}

// A row's threads are step apart, and REDUCE joins what they found.
#define SOFTMAX(row, first, step, REDUCE)                                            \
  a += (row) * y, out += (row) * y;                                                  \
  float top = LOWEST, sum = 0;                                                       \
  for (int j = first; j < y; j += step) top = fmax(top, a[j]);                       \
  top = REDUCE(top, true);                                                           \
  for (int j = first; j < y; j += step) sum += exp(a[j] - top);                      \
  const float scale = 1.0f / REDUCE(sum, false);                                     \
  for (int j = first; j < y; j += step) out[j] = exp(a[j] - top) * scale;

#define LAYERNORM(row, first, step, REDUCE)                                          \
  a += (row) * y, out += (row) * y;                                                  \
  float sum = 0, squares = 0;                                                        \
  for (int j = first; j < y; j += step) sum += a[j];                                 \
  const float mean = REDUCE(sum, false) / y;                                         \
  for (int j = first; j < y; j += step) squares += (a[j] - mean) * (a[j] - mean);    \
  const float scale = rsqrt(REDUCE(squares, false) / y + EPSILON);                   \
  for (int j = first; j < y; j += step) out[j] = (a[j] - mean) * scale * b[j] + c[j];

float group_reduce(__local float* partial, float v, bool maximum) {
  const int t = get_local_id(0);
  SYNC;
  partial[t] = v;
  SYNC;
  if (t < 16) {
    for (int i = t + 16; i < 256; i += 16) v = maximum ? fmax(v, partial[i]) : v + partial[i];
    partial[t] = v;
  }
  SYNC;
  v = partial[0];
  for (int i = 1; i < 16; ++i) v = maximum ? fmax(v, partial[i]) : v + partial[i];
  return v;
}

#define ROWS(name, BODY)                                        \
  KERNEL(naive_##name) {                                        \
    if (get_global_id(0) >= x) return;                          \
    BODY(get_global_id(0), 0, 1, ALONE)                         \
  }                                                             \
  TUNED(name) {                                                 \
    __local float partial[256];                                 \
    BODY(get_group_id(0), get_local_id(0), 256, TOGETHER)       \
  }
#define ALONE(v, maximum) (v)
#define TOGETHER(v, maximum) group_reduce(partial, v, maximum)

ROWS(softmax, SOFTMAX)
ROWS(layernorm, LAYERNORM)

KERNEL(naive_matmul) {
  const int i = get_global_id(0);
  if (i >= x * z) return;
  float sum = 0;
  for (int k = 0; k < y; ++k) sum += a[i / z * y + k] * b[k * z + i % z];
  out[i] = sum;
}

// What a matmul does to four sums before it stores them.
float4 finish(float4 sums, float4 bias, int epilogue) {
  if (epilogue == 0) return sums;
  sums += bias;
  return epilogue == 1 ? sums : epilogue == 2 ? fmax(sums, 0.0f) : GELU(sums);
}

// A group computes 128×128 of the output from slabs of 8, and a thread 8×8 of that: two sets of four rows, by two of four columns.
// The next slab comes from memory while this one is multiplied. Four must divide the terms and the columns.
TUNED(matmul_large) {
  __local float4 sa[2][8][33], sb[2][8][32];  // a's is transposed, and padded to spread its stores over the banks
  const int t = get_local_id(0), tx = t % 16, ty = t / 16, across = (z + 127) / 128;
  const int top = get_group_id(0) / across * 128, left = get_group_id(0) % across * 128;
  // Rows and columns past the edge repeat the last, and are never stored.
  const int a_row = t / 2, a_term = t % 2 * 4, b_term = t / 32, b_col = t % 32;
  __global const float4* const from_a = (__global const float4*)(a + min(top + a_row, x - 1) * y);
  __global const float4* const from_b = (__global const float4*)(b + min(left + 4 * b_col, z - 4));
  float4 next_a = a_term < y ? from_a[a_term / 4] : 0.0f, next_b = b_term < y ? from_b[b_term * (z / 4)] : 0.0f;
  float4 sums[8][2];
  UNROLL for (int i = 0; i < 8; ++i) sums[i][0] = sums[i][1] = 0.0f;
  for (int k0 = 8, slab = 0; k0 < y + 8; k0 += 8, slab ^= 1) {
    __local float* const column = (__local float*)sa[slab][a_term] + a_row;
    column[0] = next_a.x, column[132] = next_a.y, column[2 * 132] = next_a.z, column[3 * 132] = next_a.w;
    sb[slab][b_term][b_col] = next_b;
    SYNC;
    next_a = k0 + a_term < y ? from_a[(k0 + a_term) / 4] : 0.0f;
    next_b = k0 + b_term < y ? from_b[(k0 + b_term) * (z / 4)] : 0.0f;
    UNROLL for (int k = 0; k < 8; ++k) {
      const float4 upper = sa[slab][k][ty], lower = sa[slab][k][ty + 16], near = sb[slab][k][tx], far = sb[slab][k][tx + 16];
      const float factors[8] = {upper.x, upper.y, upper.z, upper.w, lower.x, lower.y, lower.z, lower.w};
      UNROLL for (int i = 0; i < 8; ++i) sums[i][0] += factors[i] * near, sums[i][1] += factors[i] * far;
    }
  }
  UNROLL for (int i = 0; i < 16; ++i) {
    const int row = top + i / 8 * 64 + 4 * ty + i / 2 % 4, col = left + i % 2 * 64 + 4 * tx;
    if (row < x && col < z) *(__global float4*)(out + row * z + col) = finish(sums[i / 2][i % 2], w == 0 ? 0.0f : vload4(0, c + col), w);
  }
}

// A group computes 64×64 of the output from slabs of 16, and a thread 4×4 of that.
TUNED(matmul) {
  __local float sa[64][17];
  __local float4 sb[16][16];
  const int tx = get_local_id(0) % 16, ty = get_local_id(0) / 16, across = (z + 63) / 64;
  const int top = get_group_id(0) / across * 64 + ty, left = get_group_id(0) % across * 64 + 4 * tx;
  float4 sums[4] = {(float4)(0), (float4)(0), (float4)(0), (float4)(0)};
  for (int k0 = 0; k0 < y; k0 += 16) {
    float v[4];
    for (int i = 0; i < 4; ++i) {
      sa[ty + 16 * i][tx] = top + 16 * i < x && k0 + tx < y ? a[(top + 16 * i) * y + k0 + tx] : 0.0f;
      v[i] = k0 + ty < y && left + i < z ? b[(k0 + ty) * z + left + i] : 0.0f;
    }
    sb[ty][tx] = vload4(0, v);
    SYNC;
    for (int k = 0; k < 16; ++k) {
      for (int i = 0; i < 4; ++i) sums[i] += sa[ty + 16 * i][k] * sb[k][tx];
    }
    SYNC;
  }
  for (int i = 0; i < 4; ++i) {
    float v[4];
    vstore4(sums[i], 0, v);
    for (int j = 0; j < 4; ++j) {
      if (top + 16 * i >= x || left + j >= z) continue;
      out[(top + 16 * i) * z + left + j] = finish(v[j], w == 0 ? 0.0f : c[left + j], w).x;
    }
  }
}

KERNEL(naive_attention) {
  const int query = get_global_id(0);
  if (query >= x * y) return;
  const int head = query / y * y * z;
  a += query * z, out += query * z, b += head, c += head;
  float top = LOWEST, sum = 0;
  for (int d = 0; d < z; ++d) out[d] = 0;
  for (int j = 0; j < y; ++j) {
    float score = 0;
    for (int d = 0; d < z; ++d) score += a[d] * b[j * z + d];
    score *= rsqrt((float)z);
    const float highest = fmax(top, score), keep = exp(top - highest), weight = exp(score - highest);
    top = highest, sum = sum * keep + weight;
    for (int d = 0; d < z; ++d) out[d] = out[d] * keep + weight * c[j * z + d];
  }
  for (int d = 0; d < z; ++d) out[d] /= sum;
}

// Gives the elements of a head at four places, as zeros where they are outside it.
float4 gather(__global const float* head, int4 rows, int4 cols, int seq, int size) {
  const int4 i = min(rows, seq - 1) * size + min(cols, size - 1);
  return select((float4)(0), (float4)(head[i.x], head[i.y], head[i.z], head[i.w]), (rows < seq) & (cols < size));
}

// Adds to each of four vectors a multiple of one.
#define ADD_OUTER(sums, vector, factors) \
  sums[0] += vector * factors.x, sums[1] += vector * factors.y, sums[2] += vector * factors.z, sums[3] += vector * factors.w

// A group takes 64 queries through the keys, 64 at a time, with a running softmax, and writes up to 128 columns of their output.
// A thread has four of the queries, one in each part of a vector, with four of the keys and eight of the columns.
TUNED(attention) {
  __local float4 near[16][17], far[16][17], weights[64][17];
  const int tx = get_local_id(0) % 16, ty = get_local_id(0) / 16, group = get_group_id(0);
  const int chunks = (z + 127) / 128, tiles = (y + 63) / 64, head = group / chunks / tiles * y * z, left = group % chunks * 128;
  const int4 spread = (int4)(0, 16, 32, 48), rows = group / chunks % tiles * 64 + ty + spread;
  a += head, b += head, c += head, out += head;
  float4 top = LOWEST, sum = 0, o_near[4], o_far[4];
  UNROLL for (int j = 0; j < 4; ++j) o_near[j] = o_far[j] = 0;
  for (int k0 = 0; k0 < y; k0 += 64) {
    float4 s[4] = {(float4)(0), (float4)(0), (float4)(0), (float4)(0)};
    for (int d0 = 0; d0 < z; d0 += 16) {
      near[tx][ty] = gather(a, rows, d0 + tx, y, z) * rsqrt((float)z);
      far[tx][ty] = gather(b, k0 + ty + spread, d0 + tx, y, z);
      SYNC;
      UNROLL for (int d = 0; d < 16; ++d) {
        const float4 queries = near[d][ty], keys = far[d][tx];
        ADD_OUTER(s, queries, keys);
      }
      SYNC;
    }

    float4 highest = top;
    UNROLL for (int j = 0; j < 4; ++j) {
      if (k0 + tx + 16 * j >= y) s[j] = LOWEST;
      highest = fmax(highest, s[j]);
    }
    near[tx][ty] = highest;
    SYNC;
    UNROLL for (int other = 0; other < 16; ++other) highest = fmax(highest, near[other][ty]);
    const float4 keep = exp(top - highest);
    top = highest, sum *= keep;
    UNROLL for (int j = 0; j < 4; ++j) {
      const float4 weight = exp(s[j] - highest);
      weights[tx + 16 * j][ty] = weight;
      sum += weight, o_near[j] *= keep, o_far[j] *= keep;
    }
    SYNC;

    for (int k1 = 0; k1 < 64; k1 += 16) {
      near[ty][tx] = gather(c, k0 + k1 + ty, left + tx + spread, y, z);
      far[ty][tx] = gather(c, k0 + k1 + ty, left + 64 + tx + spread, y, z);
      SYNC;
      UNROLL for (int k = 0; k < 16; ++k) {
        const float4 weight = weights[k1 + k][ty], values = near[k][tx];
        ADD_OUTER(o_near, weight, values);
        if (left + 64 < z) {
          const float4 more = far[k][tx];
          ADD_OUTER(o_far, weight, more);
        }
      }
      SYNC;
    }
  }

  near[tx][ty] = sum;
  SYNC;
  sum = 0;
  UNROLL for (int other = 0; other < 16; ++other) sum += near[other][ty];
  UNROLL for (int j = 0; j < 8; ++j) {
    const int d = left + tx + 16 * j;
    const float4 v = (j < 4 ? o_near[j % 4] : o_far[j % 4]) / sum;
    const float each[4] = {v.x, v.y, v.z, v.w};
    UNROLL for (int i = 0; i < 4; ++i) {
      if (d < z && rows.x + 16 * i < y) out[(rows.x + 16 * i) * z + d] = each[i];
    }
  }
}
