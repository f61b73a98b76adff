"""Runs a kernel through the shared library, with ctypes alone."""
import sys
from ctypes import (CDLL, byref, c_char_p, c_int, c_size_t, c_ulonglong,
                    c_void_p, sizeof)


class Handle(c_void_p):
    """Unlike its base, it is not turned into an int when it is returned."""


cl = CDLL("libclshim.so.1")
cl.clshim_status_text.restype = c_char_p
for name in ("shim_pick_device CreateContext CreateCommandQueue CreateBuffer "
             "CreateProgramWithSource CreateKernel").split():
    getattr(cl, "cl" + name).restype = Handle

device = cl.clshim_pick_device(None, None)
if not device:
    print(cl.clshim_status_text().decode())
    sys.exit()

source = c_char_p(b"__kernel void answer(__global int* out) { *out = 42; }")
answer = c_int()
size = c_size_t(sizeof(answer))
no_flags = c_ulonglong()
context = cl.clCreateContext(None, 1, byref(device), None, None, None)
queue = cl.clCreateCommandQueue(context, device, no_flags, None)
program = cl.clCreateProgramWithSource(context, 1, byref(source), None, None)
cl.clBuildProgram(program, 0, None, b"", None, None)
kernel = cl.clCreateKernel(program, b"answer", None)
buffer = cl.clCreateBuffer(context, no_flags, size, None, None)
cl.clSetKernelArg(kernel, 0, c_size_t(sizeof(buffer)), byref(buffer))
cl.clEnqueueTask(queue, kernel, 0, None, None)
cl.clEnqueueReadBuffer(queue, buffer, 1, c_size_t(), size, byref(answer), 0,
                       None, None)
print("the answer is", answer.value)
