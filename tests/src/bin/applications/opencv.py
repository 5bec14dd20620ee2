"""Compares OpenCV's operations on UMat, which run as kernels, with the same ones on the CPU."""

import sys

import cv2
import numpy as np

noise = np.random.default_rng(7).integers(0, 256, (200, 304, 3), np.uint8)
colour = cv2.normalize(cv2.blur(noise, (9, 9)), None, 0, 255, cv2.NORM_MINMAX)
grey = colour[:, :, 1].copy()
real = (grey / 255).astype(np.float32)
tilt = np.array([[1, 0.1, -5], [-0.1, 1, 9], [0.0003, 0, 1]])

# Each operation's name, input, greatest error and code.
OPERATIONS = [
    ("absdiff", colour, 0, lambda a: cv2.absdiff(a, cv2.flip(a, 1))),
    ("bilateralFilter", grey, 1, lambda a: cv2.bilateralFilter(a, 5, 30, 3)),
    ("boxFilter", colour, 1, lambda a: cv2.blur(a, (5, 5))),
    ("CLAHE", grey, 1, cv2.createCLAHE(2, (4, 4)).apply),
    ("cornerHarris", real, 1e-5, lambda a: cv2.cornerHarris(a, 3, 3, 0.04)),
    ("cvtColor", colour, 1, lambda a: cv2.cvtColor(a, cv2.COLOR_BGR2YCrCb)),
    ("dft", real, 1e-5, lambda a: cv2.dft(cv2.resize(a, (128, 96)), flags=cv2.DFT_COMPLEX_OUTPUT | cv2.DFT_SCALE)),
    ("erode", grey, 0, lambda a: cv2.erode(a, np.ones((3, 7), np.uint8))),
    ("exp", real, 1e-5, cv2.exp),
    ("gemm", real, 1e-3, lambda a: cv2.gemm(a, a, 1, None, 0, flags=cv2.GEMM_2_T)),
    ("integral", grey, 0, cv2.integral),
    ("Laplacian", real, 1e-4, lambda a: cv2.Laplacian(a, cv2.CV_32F, ksize=3)),
    ("medianBlur", grey, 0, lambda a: cv2.medianBlur(a, 5)),
    ("minMaxLoc", real, 0, lambda a: cv2.minMaxLoc(a)[:2]),
    ("pyrDown", colour, 1, cv2.pyrDown),
    ("transpose", colour, 0, cv2.transpose),
    ("warpPerspective", real, 0.05, lambda a: cv2.warpPerspective(a, tilt, (304, 200))),
]


def error_of(operation, source):
    cv2.ocl.setUseOpenCL(False)
    expected = operation(source)
    cv2.ocl.setUseOpenCL(True)
    got = operation(cv2.UMat(source))
    return np.abs(np.asarray(got.get() if isinstance(got, cv2.UMat) else got, float) - expected).max()


if not cv2.ocl.useOpenCL():
    sys.exit("OpenCV finds no OpenCL device")
errors = [(name, error_of(operation, source), bound) for name, source, bound, operation in OPERATIONS]
wrong = [f"{name} is off by {error:.3g}" for name, error, bound in errors if not error <= bound]
if wrong:
    sys.exit("\n".join(wrong))
print(len(OPERATIONS), "operations match the CPU")
