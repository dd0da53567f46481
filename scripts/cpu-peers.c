// A benchdb worker that times OpenBLAS and oneDNN. Its argument is the number
// of threads that their environment gives them. scripts/cpu-check builds it.
#include <cblas.h>
#include <dnnl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static char line[4096], op[32];
static long shape[8], sizes[8], axes, inputs, output;
static float *in[8], *out;
static dnnl_engine_t engine;
static dnnl_stream_t stream;
static dnnl_primitive_t primitive;
static dnnl_exec_arg_t args[4];
static int arg_count;

static char *after(const char *key) { return strstr(line, key) + strlen(key); }

static long list(const char *key, long *into) {
  long n = 0;
  for (char *at = after(key); *at != ']' && n < 8;) into[n++] = strtol(at + 1, &at, 10);
  return n;
}

static float *floats(long n) { return aligned_alloc(4096, (4 * n + 4095) / 4096 * 4096); }

static void bind(int role, dnnl_memory_desc_t layout, float *data) {
  args[arg_count].arg = role;
  dnnl_memory_create(&args[arg_count++].memory, layout, engine, data);
}

static void load(void) {
  sscanf(after("\"op\":\""), "%31[^\"]", op);
  axes = list("\"shape\":", shape), inputs = list("\"inputs\":", sizes), output = atol(after("\"output\":"));
  for (int i = 0; i < inputs; i++) {
    free(in[i]), in[i] = floats(sizes[i]);
    if (fread(in[i], 4, sizes[i], stdin) != (size_t)sizes[i]) exit(1);
  }
  free(out), out = floats(output), arg_count = 0;
  if (!strcmp(op, "matmul")) return;

  dnnl_memory_desc_t matrix, row;
  dnnl_primitive_desc_t choice;
  const long cols = shape[axes - 1];
  dnnl_memory_desc_create_with_tag(&matrix, 2, (dnnl_dims_t){output / cols, cols}, dnnl_f32, dnnl_ab);
  dnnl_memory_desc_create_with_tag(&row, 1, (dnnl_dims_t){cols}, dnnl_f32, dnnl_a);
  bind(DNNL_ARG_SRC, matrix, in[0]), bind(DNNL_ARG_DST, matrix, out);
  if (!strcmp(op, "softmax")) {
    dnnl_softmax_forward_primitive_desc_create(&choice, engine, dnnl_forward_inference, dnnl_softmax_accurate, matrix, matrix, 1, NULL);
  } else if (!strcmp(op, "layernorm")) {
    bind(DNNL_ARG_SCALE, row, in[1]), bind(DNNL_ARG_SHIFT, row, in[2]);
    dnnl_layer_normalization_forward_primitive_desc_create(&choice, engine, dnnl_forward_inference, matrix, matrix, NULL, 1e-5f,
                                                           dnnl_use_scale | dnnl_use_shift, NULL);
  } else if (!strcmp(op, "gelu")) {
    dnnl_eltwise_forward_primitive_desc_create(&choice, engine, dnnl_forward_inference, dnnl_eltwise_gelu_tanh, matrix, matrix, 0, 0, NULL);
  } else {
    dnnl_post_ops_t then;
    dnnl_primitive_attr_t fused;
    dnnl_post_ops_create(&then), dnnl_post_ops_append_eltwise(then, dnnl_eltwise_logistic, 0, 0);
    dnnl_primitive_attr_create(&fused), dnnl_primitive_attr_set_post_ops(fused, then);
    bind(DNNL_ARG_SRC_1, matrix, in[1]);
    dnnl_binary_primitive_desc_create(&choice, engine, dnnl_binary_add, matrix, matrix, matrix, fused);
  }
  dnnl_primitive_create(&primitive, choice);
}

static double run(long n) {
  struct timespec start, end;
  clock_gettime(CLOCK_MONOTONIC, &start);
  while (n--) {
    if (arg_count) {
      dnnl_primitive_execute(primitive, stream, arg_count, args);
    } else if (shape[0] == 1) {
      cblas_sgemv(CblasRowMajor, CblasTrans, shape[1], shape[2], 1, in[1], shape[2], in[0], 1, 0, out, 1);
    } else {
      cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, shape[0], shape[2], shape[1], 1, in[0], shape[1], in[1], shape[2], 0, out, shape[2]);
    }
  }
  dnnl_stream_wait(stream);
  clock_gettime(CLOCK_MONOTONIC, &end);
  return (end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec);
}

int main(int argc, char **argv) {
  const int threads = argc > 1 ? atoi(argv[1]) : 1;
  dnnl_engine_create(&engine, dnnl_cpu, 0), dnnl_stream_create(&stream, engine, dnnl_stream_default_flags);
  while (fgets(line, sizeof line, stdin)) {
    const int wants_output = strstr(line, "\"call\":\"output\"") != NULL;
    printf("{\"id\":%d", atoi(after("\"id\":")));
    if (strstr(line, "\"call\":\"hello\"")) {
      printf(",\"protocol\":1,\"backend\":\"cpu\",\"impls\":[{\"name\":\"openblas\",\"threads\":%d,\"ops\":[\"matmul\"]},"
             "{\"name\":\"onednn\",\"threads\":%d,\"ops\":[\"softmax\",\"layernorm\",\"gelu\",\"add_sigmoid\"]}]", threads, threads);
    }
    if (strstr(line, "\"call\":\"open\"")) printf(",\"clock\":\"monotonic\",\"env\":{\"openblas_core\":\"%s\"}", openblas_get_corename());
    if (strstr(line, "\"call\":\"load\"")) load();
    if (strstr(line, "\"call\":\"run\"")) printf(",\"elapsed_ns\":%.0f", run(atol(after("\"iterations\":"))));
    if (wants_output) printf(",\"floats\":%ld", output);
    puts("}");
    if (wants_output) fwrite(out, 4, output, stdout);
    fflush(stdout);
  }
}
