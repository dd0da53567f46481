// The kernels over rows and matrices.

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read> c: array<f32>;
@group(0) @binding(3) var<storage, read_write> out: array<f32>;

const lowest = -3.0e38;
const epsilon = 1e-5;

var<workgroup> partial: array<f32, 256>;

fn join(p: f32, q: f32, maximum: bool) -> f32 { return select(p + q, max(p, q), maximum); }

fn group_reduce(t: i32, own: f32, maximum: bool) -> f32 {
  workgroupBarrier();
  partial[t] = own;
  workgroupBarrier();
  var v = own;
  if t < 16 {
    for (var i = t + 16; i < 256; i += 16) { v = join(v, partial[i], maximum); }
    partial[t] = v;
  }
  workgroupBarrier();
  v = partial[0];
  for (var i = 1; i < 16; i++) { v = join(v, partial[i], maximum); }
  return v;
}

// A thread's share of a row: the elements from start + first, step apart.
struct Share { start: i32, first: i32, step: i32 }

fn share_max(s: Share) -> f32 {
  var top = lowest;
  for (var j = s.first; j < arg.y; j += s.step) { top = max(top, a[s.start + j]); }
  return top;
}

fn share_exp_sum(s: Share, top: f32) -> f32 {
  var sum = 0.0;
  for (var j = s.first; j < arg.y; j += s.step) { sum += exp(a[s.start + j] - top); }
  return sum;
}

fn write_softmax(s: Share, top: f32, sum: f32) {
  for (var j = s.first; j < arg.y; j += s.step) { out[s.start + j] = exp(a[s.start + j] - top) / sum; }
}

// Gives the share's part of the mean, and of the mean square, around centre.
fn share_moments(s: Share, centre: f32) -> vec2<f32> {
  var sums = vec2(0.0);
  for (var j = s.first; j < arg.y; j += s.step) {
    let v = a[s.start + j] - centre;
    sums += vec2(v, v * v);
  }
  return sums / f32(arg.y);
}

fn write_layernorm(s: Share, mean: f32, variance: f32) {
  let scale = inverseSqrt(variance + epsilon);
  for (var j = s.first; j < arg.y; j += s.step) { out[s.start + j] = (a[s.start + j] - mean) * scale * b[j] + c[j]; }
}

@compute @workgroup_size(64) fn naive_softmax(at: Place) {
  if index_of(at, 64) >= arg.x { return; }
  let s = Share(index_of(at, 64) * arg.y, 0, 1);
  let top = share_max(s);
  write_softmax(s, top, share_exp_sum(s, top));
}

@compute @workgroup_size(256) fn tuned_softmax(at: Place) {
  if group_of(at) >= arg.x { return; }
  let s = Share(group_of(at) * arg.y, i32(at.thread), 256);
  let top = group_reduce(s.first, share_max(s), true);
  write_softmax(s, top, group_reduce(s.first, share_exp_sum(s, top), false));
}

@compute @workgroup_size(64) fn naive_layernorm(at: Place) {
  if index_of(at, 64) >= arg.x { return; }
  let s = Share(index_of(at, 64) * arg.y, 0, 1);
  let mean = share_moments(s, 0.0).x;
  write_layernorm(s, mean, share_moments(s, mean).y);
}

@compute @workgroup_size(256) fn tuned_layernorm(at: Place) {
  if group_of(at) >= arg.x { return; }
  let s = Share(group_of(at) * arg.y, i32(at.thread), 256);
  let mean = group_reduce(s.first, share_moments(s, 0.0).x, false);
  write_layernorm(s, mean, group_reduce(s.first, share_moments(s, mean).y, false));
}

@compute @workgroup_size(256) fn naive_matmul(at: Place) {
  let i = index_of(at, 256);
  if i >= arg.x * arg.z { return; }
  var sum = 0.0;
  for (var k = 0; k < arg.y; k++) { sum += a[i / arg.z * arg.y + k] * b[k * arg.z + i % arg.z]; }
  out[i] = sum;
}

// Gives the elements of a matrix at four places, as zeros where they are outside it.
fn gather_a(start: i32, rows: vec4<i32>, cols: vec4<i32>, size: vec2<i32>) -> vec4<f32> {
  let i = start + min(rows, vec4(size.x - 1)) * size.y + min(cols, vec4(size.y - 1));
  return select(vec4(0.0), vec4(a[i.x], a[i.y], a[i.z], a[i.w]), (rows < vec4(size.x)) & (cols < vec4(size.y)));
}

fn gather_b(start: i32, rows: vec4<i32>, cols: vec4<i32>, size: vec2<i32>) -> vec4<f32> {
  let i = start + min(rows, vec4(size.x - 1)) * size.y + min(cols, vec4(size.y - 1));
  return select(vec4(0.0), vec4(b[i.x], b[i.y], b[i.z], b[i.w]), (rows < vec4(size.x)) & (cols < vec4(size.y)));
}

fn gather_c(start: i32, cols: vec4<i32>, width: i32) -> vec4<f32> {
  let i = start + min(cols, vec4(width - 1));
  return vec4(c[i.x], c[i.y], c[i.z], c[i.w]);
}

fn scatter(start: i32, cols: vec4<i32>, width: i32, v: vec4<f32>) {
  for (var j = 0; j < 4; j++) {
    if cols[j] < width { out[start + cols[j]] = v[j]; }
  }
}

// Gives a vector times each of four factors.
fn outer(v: vec4<f32>, factors: vec4<f32>) -> mat4x4<f32> { return mat4x4(factors.x * v, factors.y * v, factors.z * v, factors.w * v); }

// What a matmul does to the sums of four columns before it stores them.
fn finish(sums: vec4<f32>, cols: vec4<i32>) -> vec4<f32> {
  if arg.w == 0 { return sums; }
  let v = sums + gather_c(0, cols, arg.z);
  if arg.w == 2 { return max(v, vec4(0.0)); }
  if arg.w == 3 { return gelu(v); }
  return v;
}

// Slabs of 16 terms: [term][thread], each of a thread's four rows or columns.
var<workgroup> slab_a: array<array<vec4<f32>, 17>, 16>;
var<workgroup> slab_b: array<array<vec4<f32>, 17>, 16>;

const spread = vec4(0, 16, 32, 48);

// A group computes 64×64 of the output, and a thread 4×4 of that.
@compute @workgroup_size(256) fn tuned_matmul(at: Place) {
  let tx = i32(at.thread % 16);
  let ty = i32(at.thread / 16);
  let across = (arg.z + 63) / 64;
  let rows = group_of(at) / across * 64 + ty + spread;
  let cols = group_of(at) % across * 64 + tx + spread;
  var sums: mat4x4<f32>;
  for (var k0 = 0; k0 < arg.y; k0 += 16) {
    slab_a[tx][ty] = gather_a(0, rows, vec4(k0 + tx), arg.xy);
    slab_b[ty][tx] = gather_b(0, vec4(k0 + ty), cols, arg.yz);
    workgroupBarrier();
    for (var k = 0; k < 16; k++) {
      sums += outer(slab_b[k][tx], slab_a[k][ty]);
    }
    workgroupBarrier();
  }
  for (var i = 0; i < 4; i++) {
    if rows[i] < arg.x { scatter(rows[i] * arg.z, cols, arg.z, finish(sums[i], cols)); }
  }
}

// Two slabs of 8 terms, each of 128 rows or columns. That of a is transposed.
var<workgroup> wide_a: array<array<vec4<f32>, 33>, 16>;  // padded, to spread its stores over the banks
var<workgroup> wide_b: array<array<vec4<f32>, 32>, 16>;

fn store_rows(top: i32, left: i32, sums: mat4x4<f32>) {
  for (var i = 0; i < 4; i++) {
    if top + i < arg.x && left < arg.z { out4[((top + i) * arg.z + left) / 4] = finish(sums[i], left + vec4(0, 1, 2, 3)); }
  }
}

// A group computes 128×128 of the output, and a thread four squares of 4×4 in that.
// The next slab comes from memory while this one is multiplied. Four must divide the terms and the columns.
@compute @workgroup_size(256) fn tuned_matmul_large(at: Place) {
  let t = i32(at.thread);
  let tx = t % 16;
  let ty = t / 16;
  let across = (arg.z + 127) / 128;
  let top = group_of(at) / across * 128;
  let left = group_of(at) % across * 128;
  let a_rows = top + t / 8 * 4 + vec4(0, 1, 2, 3);
  let b_cols = left + t % 32 * 4 + vec4(0, 1, 2, 3);
  var next_a = gather_a(0, a_rows, vec4(t % 8), arg.xy);
  var next_b = gather_b(0, vec4(t / 32), b_cols, arg.yz);
  var upper_near: mat4x4<f32>;
  var upper_far: mat4x4<f32>;
  var lower_near: mat4x4<f32>;
  var lower_far: mat4x4<f32>;
  for (var k0 = 8; k0 < arg.y + 8; k0 += 8) {
    let slab = k0 & 8;
    wide_a[slab + t % 8][t / 8] = next_a;
    wide_b[slab + t / 32][t % 32] = next_b;
    workgroupBarrier();
    next_a = gather_a(0, a_rows, vec4(k0 + t % 8), arg.xy);
    next_b = gather_b(0, vec4(k0 + t / 32), b_cols, arg.yz);
    for (var k = 0; k < 8; k++) {
      let upper = wide_a[slab + k][ty];
      let lower = wide_a[slab + k][ty + 16];
      let near = wide_b[slab + k][tx];
      let far = wide_b[slab + k][tx + 16];
      upper_near += outer(near, upper);
      upper_far += outer(far, upper);
      lower_near += outer(near, lower);
      lower_far += outer(far, lower);
    }
  }
  store_rows(top + 4 * ty, left + 4 * tx, upper_near);
  store_rows(top + 4 * ty, left + 64 + 4 * tx, upper_far);
  store_rows(top + 64 + 4 * ty, left + 4 * tx, lower_near);
  store_rows(top + 64 + 4 * ty, left + 64 + 4 * tx, lower_far);
}

@compute @workgroup_size(64) fn naive_attention(at: Place) {
  let query = index_of(at, 64);
  if query >= arg.x * arg.y { return; }
  let head = query / arg.y * arg.y * arg.z;
  let row = query * arg.z;
  var top = lowest;
  var sum = 0.0;
  for (var d = 0; d < arg.z; d++) { out[row + d] = 0.0; }
  for (var j = 0; j < arg.y; j++) {
    var score = 0.0;
    for (var d = 0; d < arg.z; d++) { score += a[row + d] * b[head + j * arg.z + d]; }
    score *= inverseSqrt(f32(arg.z));
    let keep = exp(clamp(top - score, -80.0, 0.0));
    top = max(top, score);
    let weight = exp(score - top);
    sum = sum * keep + weight;
    for (var d = 0; d < arg.z; d++) { out[row + d] = out[row + d] * keep + weight * c[head + j * arg.z + d]; }
  }
  for (var d = 0; d < arg.z; d++) { out[row + d] /= sum; }
}

// Holds four queries' weights for each key.
var<workgroup> weights: array<array<vec4<f32>, 17>, 64>;

fn each_times(m: mat4x4<f32>, v: vec4<f32>) -> mat4x4<f32> { return mat4x4(m[0] * v, m[1] * v, m[2] * v, m[3] * v); }

// A group takes 64 queries through the keys, 64 at a time, with a running softmax, and writes up to 128 columns of their output.
// A thread has four of the queries, one in each part of a vector, with four of the keys and eight of the columns.
@compute @workgroup_size(256) fn tuned_attention(at: Place) {
  let tx = i32(at.thread % 16);
  let ty = i32(at.thread / 16);
  let chunks = (arg.z + 127) / 128;
  let tiles = (arg.y + 63) / 64;
  let group = group_of(at);
  if group >= arg.x * tiles * chunks { return; }
  let head = group / chunks / tiles * arg.y * arg.z;
  let rows = group / chunks % tiles * 64 + ty + spread;
  let left = group % chunks * 128;
  let cols = left + tx + spread;
  var top = vec4(lowest);
  var sum = vec4(0.0);
  var near: mat4x4<f32>;
  var far: mat4x4<f32>;  // the columns 64 further on
  for (var k0 = 0; k0 < arg.y; k0 += 64) {
    var s = mat4x4<f32>();  // wgpu zeroes a bare variable only once, not on each turn
    for (var d0 = 0; d0 < arg.z; d0 += 16) {
      slab_a[tx][ty] = gather_a(head, rows, vec4(d0 + tx), arg.yz) * inverseSqrt(f32(arg.z));
      slab_b[tx][ty] = gather_b(head, k0 + ty + spread, vec4(d0 + tx), arg.yz);
      workgroupBarrier();
      for (var d = 0; d < 16; d++) { s += outer(slab_a[d][ty], slab_b[d][tx]); }
      workgroupBarrier();
    }

    var highest = top;
    for (var j = 0; j < 4; j++) {
      if k0 + tx + 16 * j < arg.y { highest = max(highest, s[j]); }
    }
    slab_a[tx][ty] = highest;
    workgroupBarrier();
    for (var other = 0; other < 16; other++) { highest = max(highest, slab_a[other][ty]); }
    let keep = exp(max(top - highest, vec4(-80.0)));
    top = highest;
    sum *= keep;
    near = each_times(near, keep);
    far = each_times(far, keep);
    for (var j = 0; j < 4; j++) {
      let weight = select(vec4(0.0), exp(min(s[j] - highest, vec4(0.0))), k0 + tx + 16 * j < arg.y);
      weights[tx + 16 * j][ty] = weight;
      sum += weight;
    }
    workgroupBarrier();

    for (var k1 = 0; k1 < 64; k1 += 16) {
      let values = head + min(k0 + k1 + ty, arg.y - 1) * arg.z;  // those past the end have no weight
      slab_a[ty][tx] = gather_c(values, cols, arg.z);
      slab_b[ty][tx] = gather_c(values, cols + 64, arg.z);
      workgroupBarrier();
      for (var k = 0; k < 16; k++) {
        let weight = weights[k1 + k][ty];
        near += outer(weight, slab_a[k][tx]);
        if left + 64 < arg.z { far += outer(weight, slab_b[k][tx]); }
      }
      workgroupBarrier();
    }
  }

  slab_a[tx][ty] = sum;
  workgroupBarrier();
  sum = vec4(0.0);
  for (var other = 0; other < 16; other++) { sum += slab_a[other][ty]; }
  var near_rows = transpose(near);
  var far_rows = transpose(far);
  for (var i = 0; i < 4; i++) {
    if rows[i] < arg.y {
      scatter(head + rows[i] * arg.z, cols, arg.z, near_rows[i] / sum[i]);
      scatter(head + rows[i] * arg.z, cols + 64, arg.z, far_rows[i] / sum[i]);
    }
  }
}
