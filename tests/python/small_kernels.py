"""A kernel from its parameters and its body, with `@` for GLOBAL_MEM and `i` for the index."""

import gpuarray as ga


def kernel_of(context, parameters, body, **defines):
    source = f"""#include "cluda.h"
    KERNEL void f({parameters.replace("@", "GLOBAL_MEM ")}) {{
      const int i = ga_global_id(0);
      {body}
    }}"""
    return ga.Kernel(source, "f", context=context, defines=defines)
