"""Computes y = a * x + y on the first OpenCL device, with PyOpenCL.

    scoria run python3 examples/python/saxpy.py
"""

import numpy as np
import pyopencl as cl
import pyopencl.array

SOURCE = """
kernel void saxpy(float a, global const float *x, global float *y) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}
"""


def main() -> None:
    platform = cl.get_platforms()[0]
    print("Platform:", platform.name)
    context = cl.Context(platform.get_devices()[:1])
    queue = cl.CommandQueue(context)

    x = cl.array.arange(queue, 1000, dtype=np.float32)
    y = cl.array.to_device(queue, np.ones(1000, np.float32))
    cl.Program(context, SOURCE).build().saxpy(queue, x.shape, None, np.float32(2), x.data, y.data)
    print(f"Sum: {cl.array.sum(y).get():.0f}")


if __name__ == "__main__":
    main()
