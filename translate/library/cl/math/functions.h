// The math functions, written once for the type `real`: float.cl and double.cl each include this.
//
// Only the precision that Vulkan guarantees is assumed of an `__op_` instruction. `__op_fma` may round twice, and
// denormals may be flushed. A literal with the suffix `f` serves both types. A function named `__strict_` keeps its
// full accuracy under relaxed math, where the built-in of that name gives some up.

// Compensated arithmetic depends on every rounding happening where it is written.
#pragma OPENCL FP_CONTRACT OFF

#define BUILT_IN __attribute__((overloadable))

#include "format.h"
#include "bits.h"
#include "pair.h"

#include "divide.h"
#include "roots.h"
#include "fma.h"
#include "parts.h"
#include "remainder.h"
#include "exponential.h"
#include "logarithm.h"
#include "power.h"
#include "hyperbolic.h"
#include "trigonometric.h"
#include "inverse_trigonometric.h"
#include "error_function.h"
#include "gamma.h"
