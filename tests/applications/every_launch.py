"""Launches a kernel for each kind of argument and launch. FAULT makes one element of each wrong."""

import ctypes
import threading

import numpy as np
import pyopencl as cl

NUMBERS = ("char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double")
VECTORS = ("float3", "float4", "int2", "real", "real2", "float32")
WAYS = "offset grid task clone unordered threaded after_dropped_event beside_unset_event"
MEMORY = "part host_memory no_host_access"
PLAIN = dict.fromkeys(f"{WAYS} {MEMORY}".split(), "int") | {f"of_{t}": t for t in NUMBERS + VECTORS}
IMAGES = {  # the type, a pixel's place, and the size
    "image_1d": ("image1d_t", "I", (8,)),
    "image_1d_buffer": ("image1d_buffer_t", "I", (8,)),
    "image_1d_array": ("image1d_array_t", "(int2)(I, 0)", (8, 1)),
    "image_2d": ("image2d_t", "(int2)(I, 0)", (8, 2)),
    "image_2d_array": ("image2d_array_t", "(int4)(I, 1, 2, 0)", (8, 2, 3)),
    "image_3d": ("image3d_t", "(int4)(I, 1, 2, 0)", (8, 2, 3)),
}
SOURCE = """
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
#define I ((int)get_global_id(0))
#ifdef FAULT
#define WRONG ((I == 5) | (get_global_size(0) == 1))
#else
#define WRONG 0
#endif
typedef float real, float32;
typedef float2 real2;
typedef struct { float huge; int time; struct { short s[3]; float small; } inner; } record;

kernel void of_half(global half* x) { vstore_half(7.0f + WRONG, I, x); }
kernel void struct_int(global record* x) { x[I].time = 1700000000 + 60 * WRONG; }
kernel void struct_small_float(global record* x) {
  x[I].huge = 1e9f;
  x[I].inner.small = 7 + WRONG;
}
kernel void int_in_float(global float4* x) { x[I] = (float4)(1, 2, 3, as_float(7 + WRONG)); }
kernel void large(global int* x) { x[300000 + I] = 7 + WRONG; }
kernel void overlapping(global int* whole, global int* part) {
  part[I] = 3;
  barrier(CLK_GLOBAL_MEM_FENCE);
  whole[I] = whole[1024 + I] == 3 ? 7 + WRONG : 0;
}
kernel void inputs(global int* x, constant int* in, local int* spare, global int* none, record r) {
  spare[I] = in[I] + r.time;
  x[I] = none == 0 && spare[I] == 3 ? 7 + WRONG : 0;
}
kernel void sampled(global int* x, read_only image2d_t image, sampler_t sampler) {
  x[I] = read_imagef(image, sampler, (int2)(0, 0)).x == 7 ? 7 + WRONG : 0;
}
kernel void normalized(write_only image2d_t image) {
  write_imagef(image, (int2)(I, 0), (float4)((7 + 2 * WRONG) / 255.0f));
}
kernel void integer_image(write_only image2d_t image) {
  write_imagei(image, (int2)(I, 0), (int4)(7 + WRONG));
}
kernel void printing(int base) { if (I == 5) printf("%d: %d\\n", I, base + WRONG); }
"""
for name, element in PLAIN.items():
    SOURCE += f"kernel void {name}(global {element}* x) {{ x[I] = 7 + WRONG; }}\n"
for name, (kind, place, _) in IMAGES.items():
    SOURCE += f"kernel void {name}(write_only {kind} image) "
    SOURCE += f"{{ write_imagef(image, {place}, (float4)(7 + WRONG)); }}\n"
SOURCE += "global int calls = 1;\nkernel void variable(global int* x, global int* count) {"
SOURCE += " *x = WRONG; *count = ++calls; }"

context = cl.Context(cl.get_platforms()[0].get_devices())
queue, flags = cl.CommandQueue(context), cl.mem_flags
program = cl.Program(context, SOURCE).build("-cl-std=CL3.0")
loader, Handle = ctypes.CDLL("libOpenCL.so.1"), ctypes.c_void_p


def buffer(count=2048, value=0, how=flags.COPY_HOST_PTR):
    return cl.Buffer(context, how, hostbuf=np.full(count, value, np.int32))


def image(name, channel=cl.channel_type.FLOAT):
    size, pixel = IMAGES[name][2], cl.ImageFormat(cl.channel_order.RGBA, channel)
    if name == "image_1d_buffer":
        return cl.Image(context, flags.READ_WRITE, pixel, size, buffer=buffer())
    return cl.Image(context, flags.READ_WRITE, pixel, size, is_array=name.endswith("array"))


def run(name, *arguments, on=queue, size=(8,), **how):
    print("launched", name, flush=True)
    cl.Kernel(program, name)(on, size, size, *arguments, **how).wait()


for name in PLAIN:
    if name.startswith("of_"):
        run(name, buffer())
for name in ("of_half", "struct_int", "struct_small_float", "int_in_float"):
    run(name, buffer())
run("large", buffer(400_000))
whole = buffer()
run("part", whole[4096:])
run("overlapping", whole, whole[4096:])
run("host_memory", buffer(how=flags.USE_HOST_PTR))
run("no_host_access", buffer(how=flags.COPY_HOST_PTR | flags.HOST_NO_ACCESS))
record = np.array([0, 2, 0, 0, 0], np.int32).tobytes()
run("inputs", buffer(), buffer(value=1), cl.LocalMemory(32), None, record)

images = {name: image(name) for name in IMAGES}
for name, one in images.items():
    run(name, one)
nearest = cl.Sampler(context, False, cl.addressing_mode.CLAMP, cl.filter_mode.NEAREST)
run("sampled", buffer(), images["image_2d"], nearest)
run("normalized", image("image_2d", cl.channel_type.UNORM_INT8))
run("integer_image", image("image_2d", cl.channel_type.SIGNED_INT32))

run("offset", buffer(), size=(2,), global_offset=(4,))
run("grid", buffer(), size=(8, 1, 1))
unordered = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
run("unordered", buffer(), on=cl.CommandQueue(context, properties=unordered))
thread = threading.Thread(target=run, args=("threaded", buffer()))
thread.start()
thread.join()

kernels = {name: cl.Kernel(program, name) for name in ("task", "clone")}
for kernel in kernels.values():
    kernel.set_args(whole)
print("launched task\nlaunched clone", flush=True)
assert not loader.clEnqueueTask(
    Handle(queue.int_ptr), Handle(kernels["task"].int_ptr), 0, None, None
)
cl.enqueue_nd_range_kernel(queue, kernels["clone"].clone(), (8,), None).wait()

cl.UserEvent(context)
run("after_dropped_event", buffer())
unset = cl.UserEvent(context)
run("beside_unset_event", buffer())
unset.set_status(cl.command_execution_status.COMPLETE)

run("printing", np.int32(7))
calls = np.zeros(1, np.int32)
for _ in range(2):
    run("variable", buffer(), whole, size=(1,))
    cl.enqueue_copy(queue, calls, whole)
    print(calls, flush=True)
