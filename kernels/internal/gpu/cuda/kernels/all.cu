// Every built-in CUDA kernel of one element type. gpu.Step documents their arguments, and
// launch.go holds their geometry. After a change, run scripts/cuda ptx.
//
// It is compiled as it is for f32, and with HALF and SUFFIX defined for each of the half types.
#include "common.cuh"

#ifdef HALF
using Element = HALF;
#else
using Element = float;
#define SUFFIX
#endif
constexpr int kVector = kVectorOf<Element>;

#include "decode.cuh"
#include "maps.cuh"
#include "rows.cuh"
#include "wide_attention.cuh"

#ifdef HALF
#include "tensor_attention.cuh"
#include "tensor_matmul.cuh"
#else
#include "attention.cuh"
#include "matmul.cuh"
#include "naive.cuh"

// Holds its stream until the host sets the first flag, so that what is queued behind
// it then runs back to back. After about two seconds it gives up, and sets the second.
extern "C" __global__ void hold(volatile int* flags) {
  const long long start = clock64();
  while (flags[0] == 0) {
    if (clock64() - start > 4000000000LL) {
      flags[1] = 1;
      return;
    }
  }
}
#endif
