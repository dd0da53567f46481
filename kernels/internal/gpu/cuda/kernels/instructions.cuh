#pragma once

// What needs PTX. The emulator that the tests use has its own of each.

extern __shared__ float4 dynamic_shared[];

// Starts a copy of Bytes into shared memory, or fills with zeros if not valid.
template <int Bytes>
INLINE void copy_async(void* to, const void* from, bool valid) {
  const unsigned address = __cvta_generic_to_shared(to);
  if (Bytes == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from), "r"(valid ? 16 : 0) : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(address), "l"(from), "r"(valid ? 4 : 0) : "memory");
  }
}

INLINE void wait_for_copies() { asm volatile("cp.async.wait_all;" ::: "memory"); }

// Makes one group of the copies that were started since the last.
INLINE void end_copy_group() { asm volatile("cp.async.commit_group;" ::: "memory"); }

// Waits until only the newest Pending groups may still be under way.
template <int Pending>
INLINE void wait_for_copy_groups() {
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}

// A pair is two halves in a word, with the first in its low bits.
INLINE float2 widen_pair(unsigned pair, F16) {
  float2 v;
  asm("{ .reg .b16 low, high; mov.b32 {low, high}, %2; cvt.f32.f16 %0, low; cvt.f32.f16 %1, high; }" : "=f"(v.x), "=f"(v.y) : "r"(pair));
  return v;
}

INLINE unsigned round_pair(float first, float second, F16) {
  unsigned pair;
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
  return pair;
}

INLINE unsigned round_pair(float first, float second, BF16) {
  unsigned pair;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
  return pair;
}

// 2 to the power of v, with no care for results too small to be normal.
INLINE float fast_exp2(float v) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(v));
  return v;
}

// Loads four 8×8 matrices of halves from shared memory. Lane 8i + r gives the address of row r of matrix i.
// Lane 4g + t gets the pair at row g and column 2t of each; or if Transposed, at row 2t and column g.
template <bool Transposed>
INLINE void load_matrices(unsigned (&to)[4], const void* row) {
  const unsigned address = __cvta_generic_to_shared(row);
  if (Transposed) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) : "r"(address) : "memory");
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) : "r"(address) : "memory");
  }
}

// d += a (16×8) × b (8×8) on the tensor cores, which read 19 bits of each operand.
INLINE void mma_tf32(float (&d)[4], const float (&a)[4], float b0, float b1) {
  asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(__float_as_uint(a[0])), "r"(__float_as_uint(a[1])), "r"(__float_as_uint(a[2])),
        "r"(__float_as_uint(a[3])), "r"(__float_as_uint(b0)), "r"(__float_as_uint(b1)));
}

// d += a (16×16) × b (16×8) on the tensor cores, from pairs of halves.
#define MMA_HALF(Half, type)                                                                                                     \
  INLINE void mma(float(&d)[4], const unsigned(&a)[4], unsigned b0, unsigned b1, Half) {                                         \
    asm("mma.sync.aligned.m16n8k16.row.col.f32." type "." type ".f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" \
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])                                                                         \
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));                                                         \
  }

MMA_HALF(F16, "f16")
MMA_HALF(BF16, "bf16")
