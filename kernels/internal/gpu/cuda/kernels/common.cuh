#pragma once

// A kernel's tensors are of its Element. Whatever that is, it computes in float32.
#define PARAMS_OF(T) const T *__restrict__ a, const T *__restrict__ b, const T *__restrict__ c, T *__restrict__ out, int x, int y, int z, int w
#define PARAMS PARAMS_OF(Element)
#define ARGS a, b, c, out, x, y, z, w
#define PASTE(left, right) left##right
#define SUFFIXED(name, suffix) PASTE(name, suffix)
// The name of a kernel in a half type ends in that type's.
#define ENTRY(name, ...) extern "C" __global__ void __launch_bounds__(__VA_ARGS__) SUFFIXED(name, SUFFIX)
#define KERNEL(name, ...) ENTRY(name, __VA_ARGS__)(PARAMS)
#define INLINE __device__ __forceinline__
#define UNROLL _Pragma("unroll")

constexpr unsigned kAllLanes = 0xffffffffu;
constexpr float kLowest = -3.0e38f;
constexpr float kEpsilon = 1e-5f;
constexpr float kLog2E = 1.4426950409f;

struct F16 {
  unsigned short bits;
};
struct BF16 {
  unsigned short bits;
};

#ifdef __CUDACC__
#include "instructions.cuh"
#endif

INLINE float2 widen_pair(unsigned pair, BF16) { return {__uint_as_float(pair << 16), __uint_as_float(pair & 0xffff0000u)}; }

INLINE float widen(float v) { return v; }
template <class Half>
INLINE float widen(Half v) {
  return widen_pair(v.bits, v).x;
}

INLINE void store1(float* to, float v) { *to = v; }
template <class Half>
INLINE void store1(Half* to, float v) {
  to->bits = round_pair(v, 0.0f, Half{});
}

INLINE float4 load4(const float* p) { return *reinterpret_cast<const float4*>(p); }
INLINE void store4(float* p, float4 v) { *reinterpret_cast<float4*>(p) = v; }

INLINE void unpack(float* to, float4 v) { to[0] = v.x, to[1] = v.y, to[2] = v.z, to[3] = v.w; }
INLINE float4 pack(const float* v) { return make_float4(v[0], v[1], v[2], v[3]); }

// A vector is 16 bytes, the most that one instruction moves.
template <class T>
constexpr int kVectorOf = 16 / sizeof(T);

INLINE void load_vector(float* to, const float* from) { unpack(to, load4(from)); }
INLINE void store_vector(float* to, const float* from) { store4(to, pack(from)); }

template <class Half>
INLINE void load_vector(float* to, const Half* from) {
  const uint4 v = *reinterpret_cast<const uint4*>(from);
  const unsigned pairs[4] = {v.x, v.y, v.z, v.w};
  UNROLL for (int i = 0; i < 4; ++i) {
    const float2 pair = widen_pair(pairs[i], Half{});
    to[2 * i] = pair.x, to[2 * i + 1] = pair.y;
  }
}

template <class Half>
INLINE void store_vector(Half* to, const float* from) {
  const auto pair = [&](int i) { return round_pair(from[2 * i], from[2 * i + 1], Half{}); };
  *reinterpret_cast<uint4*>(to) = uint4{pair(0), pair(1), pair(2), pair(3)};
}

INLINE int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

INLINE float sigmoid(float v) { return __fdividef(1.0f, 1.0f + __expf(-v)); }

// gelu(v) = v/2 × (1 + tanh u) = v × sigmoid(2u); this is 2u.
INLINE float gelu_inner(float v) { return 1.5957691216f * v * (1.0f + 0.044715f * v * v); }
INLINE float gelu(float v) { return v * sigmoid(gelu_inner(v)); }

// What a matmul does to a sum before it stores it. Package gpu numbers the epilogues.
template <class T>
INLINE float finish(float sum, const T* bias, int col, int epilogue) {
  if (epilogue == 0) return sum;
  sum += widen(bias[col]);
  return epilogue == 1 ? sum : epilogue == 2 ? fmaxf(sum, 0.0f) : gelu(sum);
}

// Leaves the maximum or the sum over each aligned group of Lanes in all of them.
template <bool Max, int Lanes = 32>
INLINE float warp_reduce(float v) {
  UNROLL for (int step = Lanes / 2; step > 0; step /= 2) {
    const float other = __shfl_xor_sync(kAllLanes, v, step);
    v = Max ? fmaxf(v, other) : v + other;
  }
  return v;
}

// Each of a kernel's reductions has its own Slot, which spares a barrier.
template <bool Max, int Slot>
INLINE float block_reduce(float v) {
  __shared__ float partial[32];
  const int lane = threadIdx.x % 32, warps = blockDim.x / 32;
  v = warp_reduce<Max>(v);
  if (warps == 1) return v;
  if (lane == 0) partial[threadIdx.x / 32] = v;
  __syncthreads();
  return warp_reduce<Max>(lane < warps ? partial[lane] : Max ? kLowest : 0.0f);
}
